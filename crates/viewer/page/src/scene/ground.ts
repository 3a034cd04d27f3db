/** The grid at y = 0, and the shadows that fall on it. It hides nothing. */

import {
  CustomBlending,
  DoubleSide,
  Group,
  Mesh,
  OneFactor,
  PlaneGeometry,
  ShaderMaterial,
  ShadowMaterial,
  UniformsLib,
  UniformsUtils,
} from "three";

/** From the middle to the edge, in cells of one metre. */
const REACH = 10;
const SHADOW_OPACITY = 0.25;

const VERTEX = /* glsl */ `
  #include <fog_pars_vertex>
  varying vec2 cell;
  void main() {
    cell = position.xz;
    vec4 mvPosition = modelViewMatrix * vec4(position, 1.0);
    gl_Position = projectionMatrix * mvPosition;
    #include <fog_vertex>
  }`;

// The ground has no surface of its own for fog to colour, so it fades away instead.
const FADE = /* glsl */ `
  #ifdef USE_FOG
    vec4 clear = gl_FragColor;
    #include <fog_fragment>
    gl_FragColor = vec4(clear.rgb, clear.a * (1.0 - fogFactor));
  #endif`;

// Lines fade as they crowd together.
const FRAGMENT = /* glsl */ `
  #include <fog_pars_fragment>
  varying vec2 cell;
  void main() {
    vec2 pixel = fwidth(cell);
    vec2 near = max(1.0 - abs(fract(cell + 0.5) - 0.5) / pixel, 0.0) * max(1.0 - 2.0 * pixel, 0.0);
    near *= step(abs(cell.yx), vec2(${REACH}.0));
    gl_FragColor = vec4(0.36, 0.37, 0.42, 0.4 * max(near.x, near.y));
    ${FADE}
  }`;

export class Ground {
  readonly group = new Group();
  #grid: Mesh;

  constructor() {
    const plane = new PlaneGeometry(2 * REACH + 1, 2 * REACH + 1).rotateX(-Math.PI / 2);
    const under = {
      // Blended, yet drawn among the opaque things, because glass shows only those.
      transparent: false,
      blending: CustomBlending,
      blendSrcAlpha: OneFactor,
      depthWrite: false,
      // Set back a little, so that a floor built at y = 0 covers it.
      polygonOffset: true,
      polygonOffsetFactor: 1,
      polygonOffsetUnits: 4,
    };
    const lines = new ShaderMaterial({
      ...under,
      uniforms: UniformsUtils.clone(UniformsLib.fog),
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      fog: true,
      side: DoubleSide,
    });
    this.#grid = new Mesh(plane, lines);
    const shade = new ShadowMaterial({ ...under, opacity: SHADOW_OPACITY });
    shade.onBeforeCompile = (shader) => {
      shader.fragmentShader = shader.fragmentShader.replace("#include <fog_fragment>", FADE);
    };
    const shadows = new Mesh(plane, shade);
    shadows.receiveShadow = true;
    // After the backdrop.
    [this.#grid.renderOrder, shadows.renderOrder] = [2, 3];
    this.group.add(this.#grid, shadows);
  }

  /** Over a real floor, only the shadows show. */
  show(visible: boolean, overRoom: boolean): void {
    this.group.visible = visible || overRoom;
    this.#grid.visible = !overRoom;
  }
}
