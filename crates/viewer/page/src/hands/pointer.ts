/** What a mouse, a finger, a controller and a tracked hand have in common. */

import { Matrix4, Quaternion, Ray, Vector3 } from "three";
import type { Hand } from "../wire";

/** A hand that moves less than this, in metres, between press and release has clicked. */
const SLOP_METRES = 0.015;

export const UP: Readonly<Vector3> = new Vector3(0, 1, 0);

/** A place and a rotation in the world. Once handed on, it is not changed. */
export interface Pose {
  readonly position: Vector3;
  readonly rotation: Quaternion;
}

export const matrixOf = ({ position, rotation }: Pose): Matrix4 =>
  new Matrix4().makeRotationFromQuaternion(rotation).setPosition(position);

export const yaw = (radians: number): Quaternion => new Quaternion().setFromAxisAngle(UP, radians);

/** The way that a direction leads along the floor. */
export const level = (direction: Vector3): Vector3 => direction.clone().setY(0).normalize();

/** What lasts from a press to its release. */
export interface Gesture {
  move?(): void;
  /** It is not `meant` if the pointer vanished, or something else took over. */
  end?(meant: boolean): void;
}

/** What a pointer would press. */
export interface Target {
  point: Vector3;
  /** As CSS names it. */
  cursor: "default" | "pointer" | "grab" | "ew-resize";
  /** Whether the hand is at it, so that the ray plays no part. */
  isNear?: boolean;
  press(pointer: Pointer): Gesture;
}

export class Pointer {
  readonly ray = new Ray();
  /** Where a tracked hand holds things. A pointer on a screen has only its ray. */
  palm?: Pose;
  /** When it was last seen, in milliseconds. */
  time = 0;
  /** Whether this press is for holding, and so cannot be a click. */
  clasps = false;
  /** On a screen, what dragging does. */
  drags: "along" | "up" | "round" = "along";
  /** What a wheel or a stick has asked of the held thing: a factor of distance, and radians. */
  readonly asked = { reach: 1, turn: 0 };

  #gesture?: Gesture;
  #pressed = new Ray();

  /** Its ray may swing by `slop` radians in a click. */
  constructor(
    readonly hand: Hand,
    private readonly slop: number,
  ) {}

  get isPressed(): boolean {
    return this.#gesture !== undefined;
  }

  /** Whether it is too far from where it was pressed for that to be a click. */
  get hasStrayed(): boolean {
    const { origin, direction } = this.#pressed;
    return (
      this.ray.direction.angleTo(direction) > this.slop ||
      this.ray.origin.distanceTo(origin) > SLOP_METRES
    );
  }

  press(target: Pick<Target, "press">): void {
    this.release(false);
    this.#pressed.copy(this.ray);
    Object.assign(this.asked, { reach: 1, turn: 0 });
    this.#gesture = target.press(this);
  }

  /** Call it after any change to the pointer. */
  move(): void {
    this.#gesture?.move?.();
  }

  release(meant = true): void {
    const gesture = this.#gesture;
    if (meant) this.move();
    this.#gesture = undefined;
    gesture?.end?.(meant);
  }
}

/** A press that is a `click` if it ends where it began, and else becomes the gesture of `drag`. */
export function clickOrDrag(
  pointer: Pointer,
  click: () => void,
  drag: () => Gesture,
  wantsDrag = () => false,
): Gesture {
  let dragging: Gesture | undefined;
  const move = () => {
    if (pointer.hasStrayed || wantsDrag()) dragging ??= drag();
    dragging?.move?.();
  };
  move();
  return {
    move,
    end(meant) {
      if (dragging) dragging.end?.(meant);
      else if (meant) click();
    },
  };
}
