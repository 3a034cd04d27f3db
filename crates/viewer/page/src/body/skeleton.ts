/** The humanoid skeleton that every movement is written for. Its joints have VRM's names. */

import { Quaternion, Vector3 } from "three";

export type Triple = readonly [number, number, number];

/** Each side, with the sign of its x. The body faces +Z. */
export const SIDES = [
  ["left", 1],
  ["right", -1],
] as const;
export const FINGERS = ["Index", "Middle", "Ring", "Little"] as const;

type Limb = "Shoulder" | `${"Upper" | "Lower"}${"Arm" | "Leg"}` | "Hand" | "Foot";
type Knuckle = "ThumbProximal" | `${(typeof FINGERS)[number]}${"Proximal" | "Intermediate"}`;
export type Side = (typeof SIDES)[number][0];
export type Joint = "hips" | "spine" | "chest" | "neck" | "head" | `${Side}${Limb | Knuckle}`;

/** Lengths of the built-in body, in metres. Other bodies take its angles. */
export const HIP_HEIGHT = 0.42;
export const ARM = { root: [0.145, 0.655, 0], upper: 0.15, lower: 0.14 } as const;
export const LEG = { root: [0.072, 0.4, 0], upper: 0.165, lower: 0.165 } as const;

interface Place {
  parent?: Joint;
  /** Where the built-in body has it, standing in a T. */
  at: Vector3;
  /** What Mixamo calls it. */
  mixamo: string;
}

/** Each joint after its parent. */
export const JOINTS = new Map<Joint, Place>();

function add(joint: Joint, parent: Joint | undefined, mixamo: string, at: Triple): void {
  JOINTS.set(joint, { parent, mixamo, at: new Vector3(...at) });
}

add("hips", undefined, "Hips", [0, HIP_HEIGHT, 0]);
add("spine", "hips", "Spine", [0, 0.47, 0]);
add("chest", "spine", "Spine2", [0, 0.55, 0]);
add("neck", "chest", "Neck", [0, 0.72, 0]);
add("head", "neck", "Head", [0, 0.77, 0]);
for (const [side, sign] of SIDES) {
  const pair = (name: Limb | Knuckle, parent: Joint, mixamo: string, [x, y, z]: Triple): Joint => {
    add(`${side}${name}`, parent, `${side}${mixamo}`, [sign * x, y, z]);
    return `${side}${name}`;
  };
  const [[shoulder, high], [hip, low]] = [ARM.root, LEG.root];
  const wrist = shoulder + ARM.upper + ARM.lower;
  const collar = pair("Shoulder", "chest", "Shoulder", [0.03, high, 0]);
  const arm = pair("UpperArm", collar, "Arm", ARM.root);
  const forearm = pair("LowerArm", arm, "ForeArm", [shoulder + ARM.upper, high, 0]);
  const hand = pair("Hand", forearm, "Hand", [wrist, high, 0]);
  pair("ThumbProximal", hand, "HandThumb2", [wrist + 0.03, high - 0.004, 0.03]);
  FINGERS.forEach((finger, index) => {
    const [name, z] = [finger === "Little" ? "Pinky" : finger, 0.027 * (1 - index)];
    const base = pair(`${finger}Proximal`, hand, `Hand${name}1`, [wrist + 0.062, high, z]);
    pair(`${finger}Intermediate`, base, `Hand${name}2`, [wrist + 0.09, high, z]);
  });
  const thigh = pair("UpperLeg", "hips", "UpLeg", LEG.root);
  const shin = pair("LowerLeg", thigh, "Leg", [hip, low - LEG.upper, 0]);
  pair("Foot", shin, "Foot", [hip, low - LEG.upper - LEG.lower, 0]);
}

/** How a skeleton of any build differs from standing in a T. */
export class Pose {
  /** How far the hips have moved, in heights of the hips. */
  readonly shift = new Vector3();
  /** Whether it stands on its head, which sets the height of the hips. */
  headstand = false;
  #turns = new Map<Joint, Quaternion>();

  /** A joint's rotation against its parent, to read or to set. */
  turn(joint: Joint): Quaternion {
    const turn = this.#turns.get(joint) ?? new Quaternion();
    this.#turns.set(joint, turn);
    return turn;
  }
}
