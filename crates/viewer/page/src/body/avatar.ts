/** What a body must offer to be performed: the built-in one, or a shell's own. */

import type { Object3D } from "three";
import type { Body } from "../wire";
import type { Face } from "./face";
import type { Rig } from "./rig";

/** An animation, made ready for one body. */
export interface Clip {
  seconds: number;
  /** Poses the body as at that time. It loops. */
  pose(seconds: number): void;
}

export interface Avatar {
  /** It stands at the origin of this, and faces +Z. */
  root: Object3D;
  /** To the top of its head. */
  height: number;
  head?: Object3D;
  /** Only a humanoid has one. */
  rig?: Rig;
  /** Its own animations, by the lower-case name of a state or a gesture. */
  clips?: Map<string, Clip>;
  /** Shows a face once the body is posed, and says whether that changed the picture. */
  express(face: Face, feeling: Body["feeling"], seconds: number): boolean;
}
