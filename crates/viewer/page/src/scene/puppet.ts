/** A model whose nodes move: its skins, its morph targets and the animation that loops on them. */

import {
  AnimationClip,
  AnimationMixer,
  Bone,
  Box3,
  Group,
  InterpolateDiscrete,
  InterpolateLinear,
  type KeyframeTrack,
  Matrix4,
  Mesh,
  NumberKeyframeTrack,
  type Object3D,
  QuaternionKeyframeTrack,
  Skeleton,
  SkinnedMesh,
  VectorKeyframeTrack,
} from "three";
import type { Binding, Part, Rig, Skeleton as Rigging, Track } from "../wire";
import { fetchBlob } from "./blobs";
import type { Holdings } from "./pool";

const TRACKS = {
  position: VectorKeyframeTrack,
  scale: VectorKeyframeTrack,
  quaternion: QuaternionKeyframeTrack,
  morphTargetInfluences: NumberKeyframeTrack,
};

export class Puppet {
  readonly root = new Group();
  #nodes: Bone[];
  #skins: Skeleton[];
  #morphed = new Map<number, Object3D[]>();
  #mixer = new AnimationMixer(this.root);
  #seconds = Number.NaN;

  static async load({ matrix, skeleton }: Rig, holder: Holdings): Promise<Puppet> {
    const puppet = new Puppet(JSON.parse(await (await fetchBlob(skeleton)).text()));
    puppet.root.applyMatrix4(new Matrix4().fromArray(matrix));
    for (const skin of puppet.#skins) holder.add(() => skin.dispose());
    return puppet;
  }

  private constructor(private readonly rigging: Rigging) {
    this.#nodes = [];
    for (const { parent, position, rotation, scale } of rigging.nodes) {
      const node = new Bone();
      node.position.fromArray(position);
      node.quaternion.fromArray(rotation);
      node.scale.fromArray(scale);
      this.#node(parent).add(node);
      this.#nodes.push(node);
    }
    this.#skins = rigging.skins.map(
      ({ joints, unbind }) =>
        new Skeleton(
          joints.map((joint) => this.#nodes[joint] ?? new Bone()),
          unbind.map((matrix) => new Matrix4().fromArray(matrix)),
        ),
    );
  }

  bind(object: Object3D, { matrix }: Part, { node, skin, weights }: Binding): void {
    const skeleton = this.#skins[skin ?? -1];
    // It can move out of the bounds that it had at rest.
    object.frustumCulled = false;
    if (object instanceof SkinnedMesh && skeleton) {
      object.bind(skeleton, new Matrix4());
      this.root.add(object);
    } else {
      object.applyMatrix4(new Matrix4().fromArray(matrix));
      this.#node(node).add(object);
    }
    if (object instanceof Mesh && weights.length) {
      object.morphTargetInfluences = [...weights];
      this.#morphed.set(node, [...(this.#morphed.get(node) ?? []), object]);
    }
  }

  /** Readies the animation, once every part is bound, and gives the box around the model at rest. */
  start(): Box3 {
    this.root.updateMatrixWorld(true);
    const bounds = new Box3().setFromObject(this.root);
    const tracks = this.rigging.tracks.flatMap((track) => this.#tracks(track));
    this.#mixer.clipAction(new AnimationClip("loop", this.rigging.seconds, tracks)).play();
    return bounds;
  }

  /** Says whether that moved it. */
  pose(seconds: number): boolean {
    if (seconds === this.#seconds) return false;
    this.#seconds = seconds;
    this.#mixer.setTime(seconds % this.rigging.seconds);
    return true;
  }

  #node(index: number | null | undefined): Object3D {
    return this.#nodes[index ?? -1] ?? this.root;
  }

  #tracks({ node, property, stepped, times, values }: Track): KeyframeTrack[] {
    const morphs = property === "morphTargetInfluences";
    const targets = morphs ? (this.#morphed.get(node) ?? []) : [this.#node(node)];
    const interpolation = stepped ? InterpolateDiscrete : InterpolateLinear;
    return targets.map(
      ({ uuid }) => new TRACKS[property](`${uuid}.${property}`, times, values, interpolation),
    );
  }
}
