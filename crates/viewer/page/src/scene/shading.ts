/** Where the shaders of three.js are changed, so that a lit surface looks as it does in a capture. */

import { ShaderChunk } from "three";

// Without normals, a surface is not lifted clear of its own shadow, so it needs a bias instead.
const BIAS = /* glsl */ `
  #ifdef FLAT_SHADED
    #define OWN_SHADOW_BIAS 0.001
  #else
    #define OWN_SHADOW_BIAS 0.0
  #endif`;
const LIGHTS = ShaderChunk.lights_fragment_begin.replace(
  "directionalLightShadow.shadowBias",
  "$& - OWN_SHADOW_BIAS",
);

// Tinted or frosted glass shows its surroundings as its facets bend them, so that a gem sparkles.
const SPARKLE = /* glsl */ `
  #ifdef USE_ENVMAP
    vec3 tint = material.diffuseColor;
    float pale = min(tint.r, min(tint.g, tint.b)) / max(max3(tint), 1e-6);
    vec3 inside = gl_FrontFacing ? -refract(-geometryViewDir, normal, 1.0 / 1.5) : geometryViewDir;
    vec3 farSide = gl_FrontFacing ? normalize(mix(geometryViewDir, normal, 2.0)) : normal;
    vec3 bent = getIBLRadiance(inside, farSide, material.roughness) * material.diffuseContribution;
    transmitted.rgb = mix(transmitted.rgb, bent, 0.05 + 0.8 * max(1.0 - pale, material.roughness));
  #endif`;
const GLASS = ShaderChunk.transmission_fragment.replace("totalDiffuse =", `${SPARKLE}\n$&`);

/** A material's `onBeforeCompile`. */
export function adjust(shader: { fragmentShader: string }): void {
  shader.fragmentShader = shader.fragmentShader
    .replace("#include <lights_fragment_begin>", `${BIAS}\n${LIGHTS}`)
    .replace("#include <transmission_fragment>", GLASS);
}
