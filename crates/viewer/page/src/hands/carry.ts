/** Where a pointer takes the point that it has hold of, and how fast. */

import { MathUtils, Plane, Quaternion, type Ray, Vector3 } from "three";
import { level, type Pointer, type Pose, UP, yaw } from "./pointer";

/** In metres from the pointer. */
const NEAREST = 0.05;
const FURTHEST = 200;
/** A ray that falls by less than this for each metre meets the floor too far away to steer by. */
const GRAZING = 0.12;
/** One stroke takes a thing at most this many times as far away. */
const STROKE_REACH = 5;
const TURN_GAIN = 8;
const THROW_MS = 80;
/** Anything slower, in metres a second, is set down. */
const SLOWEST_THROW = 0.4;

/** Gives the pose of the held point now. */
export type Carrier = () => Pose;

/** Holds a point as if on a rod from a tracked hand. Without one, it holds in the palm. */
export function onRod(pointer: Pointer, point?: Vector3): Carrier {
  const { ray, asked } = pointer;
  let length = point?.distanceTo(ray.origin) ?? 0;
  return () => {
    const { position = ray.origin, rotation = new Quaternion() } = pointer.palm ?? {};
    if (!point) return { position: position.clone(), rotation };
    length = MathUtils.clamp(length * asked.reach, NEAREST, FURTHEST);
    asked.reach = 1;
    return {
      position: ray.at(length, new Vector3()),
      rotation: yaw(asked.turn).multiply(rotation),
    };
  };
}

/** Keeps a point under a pointer on a screen. It goes no lower than `lowest`. */
export function underPointer(pointer: Pointer, point: Vector3, lowest: number): Carrier {
  const { ray, asked } = pointer;
  let pose: Pose = { position: point.clone(), rotation: new Quaternion() };
  let [drags, last] = [pointer.drags, ray.clone()];
  let follow = stroke(drags, last, pose);
  return () => {
    if (asked.reach !== 1) {
      const away = pose.position.clone().sub(ray.origin).multiplyScalar(asked.reach);
      const position = away.clampLength(NEAREST, FURTHEST).add(ray.origin);
      if (position.y >= lowest) pose = { ...pose, position };
    }
    if (asked.reach !== 1 || drags !== pointer.drags) {
      [drags, asked.reach] = [pointer.drags, 1];
      follow = stroke(drags, last, pose);
    }
    last = ray.clone();
    pose = follow(ray);
    pose.position.y = Math.max(pose.position.y, lowest);
    return pose;
  };
}

/** One way of dragging, from where a ray and a pose stood when it began. */
function stroke(drags: Pointer["drags"], began: Ray, from: Pose): (ray: Ray) => Pose {
  const ahead = level(began.direction);
  const right = ahead.clone().cross(UP);
  const limit = STROKE_REACH * began.origin.distanceTo(from.position);
  const isFlat = drags === "along" && Math.abs(began.direction.y) > GRAZING;
  const normal = isFlat ? UP : began.direction;
  const plane = new Plane().setFromNormalAndCoplanarPoint(normal, from.position);
  const meet = (ray: Ray) =>
    ray.at(Math.min(ray.distanceToPlane(plane) ?? limit, limit), new Vector3());
  const start = meet(began);
  const onScreenUp = right.clone().cross(began.direction);

  return (ray) => {
    const [shift, position] = [meet(ray).sub(start), from.position.clone()];
    if (drags === "round") {
      const turn = TURN_GAIN * ray.direction.dot(right);
      return { position, rotation: yaw(turn).multiply(from.rotation) };
    }
    if (isFlat) position.add(shift.setY(0));
    else {
      position.addScaledVector(right, shift.dot(right));
      position.addScaledVector(drags === "up" ? UP : ahead, shift.dot(onScreenUp));
    }
    return { position, rotation: from.rotation };
  };
}

/** The last moments of a point's path. */
export class Trail {
  #marks: { position: Vector3; time: number }[] = [];

  add(position: Vector3, time: number): void {
    this.#marks.push({ position, time });
    const recent = this.#marks.findIndex((mark) => time - mark.time < THROW_MS);
    this.#marks.splice(0, recent - 1);
  }

  /** In metres a second. */
  velocity(): Vector3 {
    const [first, last] = [this.#marks[0], this.#marks.at(-1)];
    if (!first || !last || last.time <= first.time) return new Vector3();
    const velocity = last.position.clone().sub(first.position);
    velocity.multiplyScalar(1000 / (last.time - first.time));
    return velocity.length() < SLOWEST_THROW ? new Vector3() : velocity;
  }
}
