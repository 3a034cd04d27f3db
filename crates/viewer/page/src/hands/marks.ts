/** The look of the marks that guide a hand. */

import { MeshBasicMaterial, type Object3D } from "three";

export const ACCENT = "#6e7dff";
export const LIGHT_ACCENT = "#aab3ff";

/** For what keeps its own colour, whatever the light and the weather. */
export const FLAT = { transparent: true, toneMapped: false, fog: false };

/** Shows through things. */
export const markInk = new MeshBasicMaterial({ ...FLAT, color: LIGHT_ACCENT, depthTest: false });

/** Has a mark drawn after everything that it may lie on. */
export const onTop = <Mark extends Object3D>(mark: Mark): Mark =>
  Object.assign(mark, { renderOrder: 40 });
