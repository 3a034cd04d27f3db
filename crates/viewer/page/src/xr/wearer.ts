/** Where the person in a headset stands in the world, and how they get about. */

import { Matrix4, Quaternion, Vector3 } from "three";
import type { App } from "../app";
import { everything } from "../hands/camera";
import { level, type Pose, yaw } from "../hands/pointer";

/** How far they start from the nearest of what there is to see, in metres. */
const STANDOFF = 1;
/** They start no further than this from its middle, even if that is inside it. */
const FURTHEST_START = 6;
/** Shadows are sharp around a point this far ahead. */
const FOCUS = 1.5;

export function poseOf({ position: p, orientation: q }: XRRigidTransform): Pose {
  return { position: new Vector3(p.x, p.y, p.z), rotation: new Quaternion(q.x, q.y, q.z, q.w) };
}

export class Wearer {
  /** Between their eyes. It is kept up to date. */
  readonly eye = new Vector3();
  /** The way that they face, along the floor. */
  readonly ahead = new Vector3(0, 0, -1);
  /** The world, as the headset knows it. */
  space: XRReferenceSpace;

  #worldFromRoom = new Matrix4();
  /** They start out facing the way that they did on the screen. */
  #bearing: Vector3;

  constructor(
    private readonly app: App,
    private readonly room: XRReferenceSpace,
  ) {
    this.space = room;
    this.#bearing = level(app.view.camera.getWorldDirection(new Vector3()));
    if (!this.#bearing.lengthSq()) this.#bearing.copy(this.ahead);
  }

  /** Says whether the headset knows where it is. */
  track(frame: XRFrame): boolean {
    const seen = frame.getViewerPose(this.space);
    if (!seen) return false;
    const { position, rotation } = poseOf(seen.transform);
    const ahead = level(new Vector3(0, 0, -1).applyQuaternion(rotation));
    this.eye.copy(position);
    if (ahead.lengthSq()) this.ahead.copy(ahead);
    this.app.view.focus.copy(this.before(FOCUS));
    return true;
  }

  /** A point at a distance from the eye, some radians to the left, and some metres higher. */
  before(metres: number, left = 0, rise = 0): Vector3 {
    const way = this.ahead.clone().applyQuaternion(yaw(left));
    return way.multiplyScalar(metres).setY(rise).add(this.eye);
  }

  /** Puts the world in front of them. */
  recentre(): void {
    const [box, bearing] = [everything(this.app), this.#bearing];
    const { x, z } = box.getSize(new Vector3());
    const depth = (Math.abs(bearing.x) * x + Math.abs(bearing.z) * z) / 2;
    const distance = Math.min(Math.max(depth + STANDOFF, x / 2, z / 2), FURTHEST_START);
    this.turn(Math.atan2(bearing.x, bearing.z) - Math.atan2(this.ahead.x, this.ahead.z));
    this.goTo(box.getCenter(new Vector3()).addScaledVector(bearing, -distance));
  }

  /** Stands them over a point. The floor stays the floor. */
  goTo(point: Vector3): void {
    this.#move(new Matrix4().makeTranslation(point.clone().sub(this.eye).setY(0)));
  }

  /** To their left, on the spot. */
  turn(radians: number): void {
    const about = new Matrix4().makeRotationY(radians).setPosition(this.eye);
    this.#move(about.multiply(new Matrix4().makeTranslation(this.eye.clone().negate())));
  }

  #move(motion: Matrix4): void {
    this.eye.applyMatrix4(motion);
    this.ahead.transformDirection(motion);
    const [position, turn] = [new Vector3(), new Quaternion()];
    this.#worldFromRoom
      .premultiply(motion)
      .clone()
      .invert()
      .decompose(position, turn, new Vector3());
    const { x, y, z, w } = turn;
    this.space = this.room.getOffsetReferenceSpace(
      new XRRigidTransform({ ...position }, { x, y, z, w }),
    );
    this.app.view.renderer.xr.setReferenceSpace(this.space);
  }
}
