/** The grid at y = 0, and the shadows that fall on it. It hides nothing. */

import {
  DoubleSide,
  Group,
  Mesh,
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

// Lines fade as they crowd together, and in fog.
const FRAGMENT = /* glsl */ `
  #include <fog_pars_fragment>
  varying vec2 cell;
  void main() {
    vec2 pixel = fwidth(cell);
    vec2 near = max(1.0 - abs(fract(cell + 0.5) - 0.5) / pixel, 0.0) * max(1.0 - 2.0 * pixel, 0.0);
    near *= step(abs(cell.yx), vec2(${REACH}.0));
    gl_FragColor = vec4(0.36, 0.37, 0.42, 0.4 * max(near.x, near.y));
    #ifdef USE_FOG
      #include <fog_fragment>
      gl_FragColor = vec4(0.36, 0.37, 0.42, gl_FragColor.a * (1.0 - fogFactor));
    #endif
  }`;

export class Ground {
  readonly group = new Group();
  #grid: Mesh;

  constructor() {
    const plane = new PlaneGeometry(2 * REACH + 1, 2 * REACH + 1).rotateX(-Math.PI / 2);
    // Set back a little, so that a floor built at y = 0 covers it.
    const under = {
      depthWrite: false,
      polygonOffset: true,
      polygonOffsetFactor: 1,
      polygonOffsetUnits: 4,
    };
    const lines = new ShaderMaterial({
      ...under,
      uniforms: UniformsUtils.clone(UniformsLib.fog),
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      transparent: true,
      fog: true,
      side: DoubleSide,
    });
    this.#grid = new Mesh(plane, lines);
    const shadows = new Mesh(plane, new ShadowMaterial({ ...under, opacity: SHADOW_OPACITY }));
    shadows.receiveShadow = true;
    [this.#grid.renderOrder, shadows.renderOrder] = [-2, -1];
    this.group.add(this.#grid, shadows);
  }

  /** Over a real floor, only the shadows show. */
  show(visible: boolean, overRoom: boolean): void {
    this.group.visible = visible || overRoom;
    this.#grid.visible = !overRoom;
  }
}
