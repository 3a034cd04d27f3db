/** A pose as an animator thinks of it, by where hands and feet are, and the angles that gives. */

import { Euler, MathUtils, Matrix4, Quaternion, Vector3 } from "three";
import type { Face } from "./face";
import type { Prop } from "./props";
import { ARM, FINGERS, HIP_HEIGHT, LEG, Pose, SIDES, type Side, type Triple } from "./skeleton";

/** How far the thumb, the index finger and the others curl. */
const SHAPES = {
  open: [-0.2, 0, 0],
  loose: [0.3, 0.25, 0.35],
  fist: [1, 1, 1],
  point: [1, 0, 1],
} as const;

/** In the built-in body's metres, carried by the chest. x is outwards, so it fits either side. */
export interface Arm {
  /** Where the wrist is. */
  at: Triple;
  /** Which way the elbow, the fingers and the palm point. */
  elbow?: Triple;
  fingers?: Triple;
  palm?: Triple;
  shape?: keyof typeof SHAPES;
}

export interface Leg {
  /** How far the foot is from its usual place on the floor: outwards, up and forwards. */
  at?: Triple;
  /** How far the heel is raised, and the toes and knee turned out, in radians. */
  heel?: number;
  splay?: number;
}

/** Angles are in radians: a bow forwards, a turn to its left and a tilt to its right. */
export interface Stance {
  /** How far the hips have moved. */
  shift?: Triple;
  hips?: Triple;
  chest?: Triple;
  head?: Triple;
  /** How far the shoulders are raised, in radians. */
  shrug?: number;
  leftArm?: Arm;
  rightArm?: Arm;
  leftLeg?: Leg;
  rightLeg?: Leg;
  /** Upside down, with the feet carried by the hips. */
  headstand?: boolean;
  face?: Partial<Face>;
  prop?: Prop;
}

/** A stance for each moment, in seconds. */
export type Move = (t: number) => Stance;

/** From -1 to 1 and back, `hertz` times a second. */
export const sway = (t: number, hertz: number) => Math.sin(2 * Math.PI * hertz * t);
/** From 0 to 1 and back, as a ball bounces. */
export const bounce = (t: number, hertz: number) => Math.abs(sway(t, hertz / 2));
export const arms = (arm: Arm): Stance => ({ leftArm: arm, rightArm: arm });
export const legs = (leg: Leg): Stance => ({ leftLeg: leg, rightLeg: leg });

export const HANGING: Arm = { at: [0.225, 0.385, 0.03] };
const NONE: Triple = [0, 0, 0];
const [X, Y, Z] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];

/** The rotation by a stance's three angles, or by a share of them. */
export function rotation([bow, turn, tilt]: Triple = NONE, share = 1): Quaternion {
  return new Quaternion().setFromEuler(new Euler(bow * share, turn * share, tilt * share, "YXZ"));
}

export function solve(stance: Stance): Pose {
  const pose = new Pose();
  pose.headstand = stance.headstand ?? false;
  pose.shift.set(...(stance.shift ?? NONE)).divideScalar(HIP_HEIGHT);
  pose.turn("hips").copy(rotation(stance.hips));
  pose.turn("spine").copy(rotation(stance.chest, 0.5));
  pose.turn("chest").copy(rotation(stance.chest, 0.5));
  pose.turn("neck").copy(rotation(stance.head, 0.4));
  pose.turn("head").copy(rotation(stance.head, 0.6));
  for (const [side] of SIDES) {
    placeArm(pose, side, stance[`${side}Arm`] ?? HANGING, stance.shrug ?? 0);
    placeLeg(pose, side, stance[`${side}Leg`] ?? {});
  }
  return pose;
}

function placeArm(pose: Pose, side: Side, arm: Arm, shrug: number): void {
  const { at, elbow = [0.5, -0.6, -0.6], fingers, palm = [-1, 0, -0.2], shape = "loose" } = arm;
  const collar = new Quaternion().setFromAxisAngle(Z, shrug);
  const reach = new Vector3(...at).sub(new Vector3(...ARM.root));
  const [upper, lower] = bend(ARM, reach, new Vector3(...elbow), basis(X, Y));
  const along = fingers ? new Vector3(...fingers) : X.clone().applyQuaternion(lower);
  const hand = basis(along, new Vector3(...palm).negate());
  // The forearm takes half of the wrist's twist, or a skin would be wrung there.
  const { x, w } = between(lower, hand);
  lower.multiply(new Quaternion().slerp(new Quaternion(x, 0, 0, w).normalize(), 0.5));

  pose.turn(`${side}Shoulder`).copy(mirrored(side, collar));
  pose.turn(`${side}UpperArm`).copy(mirrored(side, between(collar, upper)));
  pose.turn(`${side}LowerArm`).copy(mirrored(side, between(upper, lower)));
  pose.turn(`${side}Hand`).copy(mirrored(side, between(lower, hand)));
  const [thumb, index, others] = SHAPES[shape];
  pose.turn(`${side}ThumbProximal`).copy(mirrored(side, rotation([0.9, 0.5, 0], thumb)));
  for (const finger of FINGERS) {
    const curl = mirrored(side, rotation([0, 0, -1.5], finger === "Index" ? index : others));
    pose.turn(`${side}${finger}Proximal`).copy(curl);
    pose.turn(`${side}${finger}Intermediate`).copy(curl);
  }
}

function placeLeg(pose: Pose, side: Side, { at = NONE, heel = 0, splay = 0.14 }: Leg): void {
  const hips = pose.headstand ? new Quaternion() : mirrored(side, pose.turn("hips"));
  const shift = pose.shift.clone().multiplyScalar(HIP_HEIGHT);
  if (side === "right") shift.x *= -1;
  const [x, y] = LEG.root;
  const socket = new Vector3(x, y - HIP_HEIGHT, 0).applyQuaternion(hips).add(shift);
  const ankle = new Vector3(x + 0.01, y - HIP_HEIGHT - LEG.upper - LEG.lower, 0);
  const reach = ankle.add(new Vector3(...at)).sub(socket);
  reach.y += 0.09 * Math.abs(Math.sin(heel));
  const knee = new Vector3(Math.sin(splay), 0.2, Math.cos(splay));
  const [upper, lower] = bend(LEG, reach, knee, basis(Y.clone().negate(), X.clone().negate()));

  pose.turn(`${side}UpperLeg`).copy(mirrored(side, between(hips, upper)));
  pose.turn(`${side}LowerLeg`).copy(mirrored(side, between(upper, lower)));
  pose.turn(`${side}Foot`).copy(mirrored(side, between(lower, rotation([heel, splay, 0]))));
}

/**
 * The rotations of a limb's two bones that put its end at `reach` and its middle towards `pole`.
 * `rest` is the basis of its length and its hinge in a T.
 */
function bend(
  { upper, lower }: { upper: number; lower: number },
  reach: Vector3,
  pole: Vector3,
  rest: Quaternion,
): [Quaternion, Quaternion] {
  const span = MathUtils.clamp(reach.length(), 0.04, 0.9995 * (upper + lower));
  const hinge = reach.clone().cross(pole).normalize();
  const bone = (near: number, far: number, way: number) => {
    const angle = Math.acos((near ** 2 + span ** 2 - far ** 2) / (2 * near * span));
    const along = reach.clone().applyAxisAngle(hinge, way * angle);
    return basis(along, hinge).multiply(rest.clone().invert());
  };
  return [bone(upper, lower, 1), bone(lower, upper, -1)];
}

/** The rotation that takes X to `x`, and Y as near to `y` as it then can. */
function basis(x: Vector3, y: Vector3): Quaternion {
  const [along, across] = [x.clone().normalize(), x.clone().cross(y).normalize()];
  const matrix = new Matrix4().makeBasis(along, across.clone().cross(along), across);
  return new Quaternion().setFromRotationMatrix(matrix).normalize();
}

/** A child's rotation against its parent's. */
export const between = (parent: Quaternion, child: Quaternion) =>
  parent.clone().invert().multiply(child);

/** Limbs are solved on the left, and reflected for the right. */
const mirrored = (side: Side, turn: Quaternion) =>
  side === "left" ? turn : new Quaternion(turn.x, -turn.y, -turn.z, turn.w);
