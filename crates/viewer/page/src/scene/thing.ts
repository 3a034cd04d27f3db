/** One entity: where it is, where it is going, and what it hangs from. */

import { Box3, Matrix4, Quaternion, Vector3 } from "three";
import type { Thing as Facts } from "../wire";
import type { Figure } from "./figure";

export class Thing {
  parent?: Thing;
  readonly children = new Set<Thing>();
  figure?: Figure;
  /** Where it is drawn, in the world. */
  readonly matrix = new Matrix4();
  /** Whether it and all its ancestors are visible. */
  shown = false;
  /** Where this page's own hand has put it, ahead of the stage. */
  steered?: Matrix4;

  /** In its parent's space: as drawn, and as the stage last said. */
  #now = { position: new Vector3(), rotation: new Quaternion() };
  #goal = { position: new Vector3(), rotation: new Quaternion() };
  #secondsLeft = 0;

  /** The pose in `facts` is only as of the last change to the rest of them. */
  constructor(public facts: Facts) {
    this.aim(facts.position, facts.rotation, 0);
  }

  get id(): string {
    return this.facts.id;
  }

  /** Itself, then its parent, and so on. */
  *lineage(): Generator<Thing> {
    for (let thing: Thing | undefined = this; thing; thing = thing.parent) yield thing;
  }

  /** Itself and all its descendants. */
  *family(): Generator<Thing> {
    yield this;
    for (const child of this.children) yield* child.family();
  }

  /** The box around it and its descendants: along the world's axes, or in the space given. */
  bounds(spaceFromWorld = new Matrix4()): Box3 {
    const all = new Box3();
    for (const { figure, matrix } of this.family()) {
      const own = figure?.bounds.clone();
      if (own) all.union(own.applyMatrix4(spaceFromWorld.clone().multiply(matrix)));
    }
    return all;
  }

  /** Has it glide to a pose in its parent's space, and arrive in `seconds`. */
  aim(position: readonly number[], rotation: readonly number[], seconds: number): void {
    this.#goal.position.fromArray(position);
    this.#goal.rotation.fromArray(rotation).normalize();
    this.#secondsLeft = seconds;
    this.glide(0);
  }

  /** Says whether it has further to go. */
  glide(seconds: number): boolean {
    const share = seconds < this.#secondsLeft ? seconds / this.#secondsLeft : 1;
    this.#secondsLeft -= seconds;
    this.#now.position.lerp(this.#goal.position, share);
    this.#now.rotation.slerp(this.#goal.rotation, share);
    return share < 1;
  }

  /** Draws it and its descendants where they now are. */
  place(): void {
    const { parent, facts, matrix } = this;
    if (this.steered) matrix.copy(this.steered);
    else {
      matrix.compose(this.#now.position, this.#now.rotation, scale.fromArray(facts.scale));
      if (parent) matrix.premultiply(parent.matrix);
    }
    this.shown = facts.visible && (parent?.shown ?? true);
    this.figure?.place(this.shown ? matrix : undefined);
    for (const child of this.children) child.place();
  }
}

const scale = new Vector3();
