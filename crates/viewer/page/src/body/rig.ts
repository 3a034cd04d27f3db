/** Carries poses to and from the bones of a humanoid, whatever their axes, lengths and units. */

import { type Object3D, Quaternion, Vector3 } from "three";
import { HIP_HEIGHT, JOINTS, type Joint, Pose, SIDES } from "./skeleton";
import { between } from "./stance";

const LIMBS = ["UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg"] as const;

export type Finder = (joint: Joint) => Object3D | null | undefined;

export class Rig {
  /** Each bone, with its rotation in the root's space when the body stands in a T. */
  #bones = new Map<Joint, { node: Object3D; rest: Quaternion }>();
  #hips: Vector3;

  /** The rig of a model that is at rest, unless it lacks a humanoid's limbs. */
  static of(root: Object3D, find: Finder, height: number): Rig | undefined {
    const whole = SIDES.every(([side]) => LIMBS.every((limb) => find(`${side}${limb}`)));
    return whole && find("hips") ? new Rig(root, find, height) : undefined;
  }

  constructor(
    private readonly root: Object3D,
    find: Finder,
    private readonly height: number,
  ) {
    const level = new Map<Joint, Quaternion>();
    for (const [side, sign] of SIDES) {
      // Many models rest with their arms lowered.
      for (const [from, to] of [
        [`${side}UpperArm`, `${side}LowerArm`],
        [`${side}LowerArm`, `${side}Hand`],
      ] as const) {
        const along = this.#place(find(to))
          .sub(this.#place(find(from)))
          .normalize();
        level.set(from, new Quaternion().setFromUnitVectors(along, new Vector3(sign, 0, 0)));
      }
    }
    for (const [joint, { parent }] of JOINTS) {
      const lift = level.get(joint) ?? (parent && level.get(parent)) ?? new Quaternion();
      level.set(joint, lift);
      const node = find(joint);
      if (node) this.#bones.set(joint, { node, rest: this.#turn(node).premultiply(lift) });
    }
    this.#hips = this.#place(find("hips"));
  }

  /** The length of its legs, against the built-in body's. */
  get size(): number {
    return this.#hips.y / HIP_HEIGHT;
  }

  node(joint: Joint): Object3D | undefined {
    return this.#bones.get(joint)?.node;
  }

  /** A joint that the model lacks passes its rotation on to those below it. */
  write(pose: Pose): void {
    const turns = new Map<Joint | undefined, Quaternion>();
    for (const [joint, { parent }] of JOINTS) {
      const turn = pose
        .turn(joint)
        .clone()
        .premultiply(turns.get(parent) ?? new Quaternion());
      turns.set(joint, turn);
      const bone = this.#bones.get(joint);
      bone?.node.quaternion.copy(between(this.#turn(bone.node.parent), turn).multiply(bone.rest));
    }
    const hips = this.node("hips");
    const place = this.#hips.clone().addScaledVector(pose.shift, this.#hips.y);
    if (pose.headstand) place.y = this.height - this.#hips.y;
    if (hips?.parent) hips.position.copy(hips.parent.worldToLocal(this.root.localToWorld(place)));
  }

  read(): Pose {
    const pose = new Pose();
    const turns = new Map<Joint | undefined, Quaternion>();
    for (const [joint, { parent }] of JOINTS) {
      const [bone, above] = [this.#bones.get(joint), turns.get(parent) ?? new Quaternion()];
      const turn = bone ? this.#turn(bone.node).multiply(bone.rest.clone().invert()) : above;
      turns.set(joint, turn);
      pose.turn(joint).copy(between(above, turn));
    }
    // A skeleton whose hips rest on the floor gives no measure for their travel.
    if (this.#hips.y > 0) {
      pose.shift.subVectors(this.#place(this.node("hips")), this.#hips).divideScalar(this.#hips.y);
    }
    return pose;
  }

  #turn(node: Object3D | null): Quaternion {
    return turnWithin(this.root, node);
  }

  #place(node: Object3D | null | undefined): Vector3 {
    return this.root.worldToLocal((node ?? this.root).getWorldPosition(new Vector3()));
  }
}

/** A node's rotation in the space of one of its ancestors. */
export function turnWithin(root: Object3D, node: Object3D | null): Quaternion {
  const turn = new Quaternion();
  for (let it = node; it && it !== root; it = it.parent) turn.premultiply(it.quaternion);
  return turn;
}
