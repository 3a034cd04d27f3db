/** What shows where nothing is drawn: a gradient, or a sky. */

import { BackSide, BoxGeometry, Color, Mesh, ShaderMaterial, type Texture } from "three";
import type { Surroundings } from "../wire";

const VERTEX = /* glsl */ `
  varying vec3 towards;
  varying vec4 onScreen;
  void main() {
    towards = position;
    onScreen = projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0);
    gl_Position = onScreen.xyww;
  }`;

// A gradient fixed to the screen would swim in a headset, so there it is fixed to the horizon.
const FRAGMENT = /* glsl */ `
  #include <common>
  uniform vec3 middle, edge;
  uniform bool immersed, hasSky;
  uniform sampler2D sky;
  varying vec3 towards;
  varying vec4 onScreen;
  void main() {
    vec3 direction = normalize(towards);
    float outwards = immersed ? abs(direction.y) : length(onScreen.xy / onScreen.w) / sqrt(2.0);
    gl_FragColor = hasSky
      ? texture2D(sky, equirectUv(direction))
      : vec4(mix(middle, edge, outwards), 1.0);
    #include <colorspace_fragment>
    gl_FragColor.rgb += (rand(gl_FragCoord.xy / 997.0) - 0.5) / 255.0;
  }`;

export class Backdrop {
  #uniforms = {
    middle: { value: new Color() },
    edge: { value: new Color() },
    immersed: { value: false },
    hasSky: { value: false },
    sky: { value: null as Texture | null },
  };
  readonly mesh = new Mesh(
    new BoxGeometry(),
    new ShaderMaterial({
      uniforms: this.#uniforms,
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      side: BackSide,
      depthWrite: false,
    }),
  );

  constructor() {
    // Last of all that is opaque, so that it is worked out only where it shows.
    Object.assign(this.mesh, { frustumCulled: false, renderOrder: 1 });
  }

  /** Without colours, nothing is drawn and a headset shows the room. */
  show(colors: Surroundings["backdrop"] | undefined, immersed: boolean): void {
    this.mesh.visible = colors !== undefined;
    this.#uniforms.immersed.value = immersed;
    if (!colors) return;
    this.#uniforms.middle.value.fromArray(colors[0]);
    this.#uniforms.edge.value.fromArray(colors[1]);
  }

  readonly setSky = (texture: Texture | null): void => {
    this.#uniforms.sky.value = texture;
    this.#uniforms.hasSky.value = texture !== null;
  };
}
