/** The entities of the world, kept in step with the stage. */

import { signal } from "@preact/signals";
import { MathUtils, type Matrix4 } from "three";
import type { News } from "../link";
import { reason } from "../reason";
import type { State } from "../state";
import type { Thing as Facts, Look, Update } from "../wire";
import { Batches } from "./batches";
import { Figure } from "./figure";
import { Lamps } from "./lamps";
import { Thing } from "./thing";
import type { View } from "./view";

const POSE_BYTES = 24;
/** A glide outlasts the usual gap between two frames of poses, so that a late one is not felt. */
const GLIDE_GAPS = 1.5;
/** A longer gap, in seconds, is a rest and not a slow link. */
const LONGEST_GAP = 0.15;
const USUAL_GAP = 1 / 30;

export class Things {
  /** Changes whenever a thing comes, goes or changes other than by moving. */
  readonly version = signal(0);

  #byId = new Map<string, Thing>();
  #bySlot = new Map<number, Thing>();
  /** The looks that are loading for each, oldest first. */
  #awaited = new Map<Thing, Look[]>();
  #gliding = new Set<Thing>();
  #moved = new Set<Thing>();
  /** Those with words to turn to the camera, or an animation to play. */
  #lively = new Set<Figure>();
  #batches = new Batches();
  #lamps = new Lamps();
  /** Whether the next update is the whole world, as after connecting. */
  #isWhole = true;
  #gap = USUAL_GAP;
  #lastPoses = 0;

  constructor(
    private readonly view: View,
    private readonly state: State,
  ) {
    view.scene.add(this.#batches.group, this.#lamps.group);
    view.onFrame((seconds) => this.#advance(seconds));
    view.onFrame(() => this.#enliven(), "late");
  }

  get(id: string | undefined): Thing | undefined {
    return this.#byId.get(id ?? "");
  }

  /** Oldest first. */
  all(): Iterable<Thing> {
    return this.#byId.values();
  }

  get count(): number {
    return this.#byId.size;
  }

  /** Draws a thing at `matrix` in the world, whatever the stage says, until it is given none. */
  steer(thing: Thing, matrix: Matrix4 | undefined): void {
    thing.steered = matrix;
    this.#moved.add(thing);
  }

  /** Has every thing be where the stage last said, at the next step. */
  arrive(): void {
    for (const thing of this.#gliding) thing.glide(Number.POSITIVE_INFINITY);
  }

  hear(news: News): void {
    if (news.type === "hello") this.#isWhole = true;
    else if (news.type === "update") this.#update(news);
    else if (news.type === "poses") this.#aim(news.frame);
  }

  #update({ removed, things, looks }: Update): void {
    const listed = new Set(this.#isWhole ? things.map(({ id }) => id) : []);
    // After a lost connection, what is still there stays drawn.
    const gone = this.#isWhole
      ? [...this.all()].filter(({ id }) => !listed.has(id))
      : removed.flatMap((slot) => this.#bySlot.get(slot) ?? []);
    for (const thing of gone) this.#remove(thing);
    if (this.#isWhole) this.#bySlot.clear();
    this.#isWhole = false;

    const changed = things.map((facts) => this.#put(facts, looks[facts.look ?? -1]));
    for (const thing of changed) thing.parent?.children.delete(thing);
    for (const thing of changed) {
      thing.parent = this.get(thing.facts.parent ?? undefined);
      thing.parent?.children.add(thing);
    }
    if (gone.length + changed.length) this.version.value += 1;
  }

  #put(facts: Facts, look: Look | undefined): Thing {
    const thing = this.get(facts.id) ?? new Thing(facts);
    const glides = thing.facts !== facts && thing.facts.parent === facts.parent;
    thing.aim(facts.position, facts.rotation, glides ? USUAL_GAP : 0);
    thing.facts = facts;
    this.#byId.set(facts.id, thing);
    this.#bySlot.set(facts.slot, thing);
    this.#gliding.add(thing);
    if (look) this.#dress(thing, look);
    return thing;
  }

  #remove(thing: Thing): void {
    this.#wear(thing, undefined);
    thing.parent?.children.delete(thing);
    this.#byId.delete(thing.id);
    this.#bySlot.delete(thing.facts.slot);
    for (const set of [this.#awaited, this.#gliding]) set.delete(thing);
    if (this.state.selected.peek() === thing.id) this.state.selected.value = undefined;
  }

  /**
   * The old look stays until a newer one is whole, so that nothing blinks. That need not be the
   * newest, or a thing that changes faster than it loads would never be seen to.
   */
  async #dress(thing: Thing, look: Look): Promise<void> {
    this.#awaited.set(thing, [...(this.#awaited.get(thing) ?? []), look]);
    const load = async () => {
      const figure = await Figure.load(look, this.#batches);
      const looks = this.#awaited.get(thing) ?? [];
      if (!looks.includes(look)) return figure.dispose();
      this.#awaited.set(thing, looks.slice(looks.indexOf(look) + 1));
      this.#wear(thing, figure);
    };
    await this.view.track(load()).catch((fault) => {
      const looks = this.#awaited.get(thing);
      if (!looks?.includes(look)) return;
      this.#awaited.set(thing, looks.toSpliced(looks.indexOf(look), 1));
      if (looks.at(-1) !== look) return;
      this.state.notify(`${thing.facts.name} cannot be shown: ${reason(fault)}`, "error");
    });
  }

  #wear(thing: Thing, figure: Figure | undefined): void {
    if (thing.figure) this.#lively.delete(thing.figure);
    thing.figure?.dispose();
    thing.figure = figure;
    this.#lamps.set(thing, figure?.lamp);
    if (figure?.loose.children.length) this.view.scene.add(figure.loose);
    if (figure?.labels.length || figure?.puppet) this.#lively.add(figure);
    this.#moved.add(thing);
  }

  #aim(frame: DataView): void {
    const now = performance.now() / 1000;
    const gap = now - this.#lastPoses;
    this.#lastPoses = now;
    const isStream = gap < LONGEST_GAP;
    if (isStream) this.#gap = MathUtils.lerp(this.#gap, gap, 0.1);
    for (let at = 0; at < frame.byteLength; at += POSE_BYTES) {
      const thing = this.#bySlot.get(frame.getUint32(at, true));
      if (!thing) continue;
      const position = [4, 8, 12].map((offset) => frame.getFloat32(at + offset, true));
      const rotation = [16, 18, 20, 22].map((offset) => frame.getInt16(at + offset, true));
      thing.aim(position, rotation, isStream ? GLIDE_GAPS * this.#gap : USUAL_GAP);
      this.#gliding.add(thing);
    }
  }

  #advance(seconds: number): boolean {
    const moved = this.#moved;
    for (const thing of this.#gliding) {
      moved.add(thing);
      if (!thing.glide(seconds)) this.#gliding.delete(thing);
    }
    const hasMovedAncestor = ({ parent }: Thing): boolean =>
      parent !== undefined && (moved.has(parent) || hasMovedAncestor(parent));
    for (const thing of moved) if (!hasMovedAncestor(thing)) thing.place();
    const changed = moved.size > 0;
    moved.clear();
    this.#batches.flush();
    if (changed) this.#lamps.place();
    return changed;
  }

  #enliven(): boolean {
    const [{ matrixWorld }, seconds] = [this.view.eye(), this.state.playhead];
    let changed = false;
    for (const { loose, labels, puppet } of this.#lively) {
      if (!loose.visible) continue;
      for (const label of labels) label.face(matrixWorld);
      if (puppet?.pose(seconds)) changed = true;
    }
    return changed;
  }
}
