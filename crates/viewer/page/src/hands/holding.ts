/**
 * What this person's hands hold. The stage decides where that is, and says so in answer to each
 * move. The page draws it there, moved on by whatever the hands have done since.
 */

import { MathUtils, Matrix4, Quaternion, Vector3 } from "three";
import type { App } from "../app";
import type { Thing } from "../scene/thing";
import type { Hand, Held, Request, Pose as WirePose } from "../wire";
import { matrixOf, type Pose } from "./pointer";

const HAND_BACK_SECONDS = 0.15;

/** One hand's hold. Whoever took it keeps `pose` up to date. */
export interface Grasp {
  readonly hand: Hand;
  pose: Pose;
  /** Unknown while a hand reaches for a grip, and gone once it has let go or been refused. */
  thing?: Thing;
}

/** A thing was at `matrix` when the hands were at `poses`. */
interface Basis {
  matrix: Matrix4;
  poses: Map<Grasp, Pose>;
}

/** A thing that was let go, on its way to where the stage has it. */
interface Return {
  from: Matrix4;
  /** It stays put while the world is at this revision, which does not have the move yet. */
  revision?: number;
  seconds: number;
}

export class Holding {
  /** Each with the pose that the stage was last told. */
  #grasps = new Map<Grasp, Pose>();
  #bases = new Map<Thing, Basis>();
  #returns = new Map<Thing, Return>();
  /** Counts the hands that came or went. An answer from before the latest places nothing. */
  #changes = 0;
  #unanswered = 0;

  constructor(private readonly app: App) {
    app.view.onFrame((seconds) => this.#step(seconds), "input");
  }

  /** What `hand` holds. */
  of(hand: Hand): Thing | undefined {
    return [...this.#grasps.keys()].find((grasp) => grasp.hand === hand)?.thing;
  }

  /** The held thing that `thing` is, or is part of. */
  around(thing: Thing): Thing | undefined {
    return [...thing.lineage()].find((it) => this.#bases.has(it));
  }

  /** Takes hold of `touched`, or else of any grip that is within reach. */
  grab(hand: Hand, pose: Pose, touched?: Thing): Grasp {
    const grasp: Grasp = {
      hand,
      pose,
      thing: touched && (this.around(touched) ?? handle(touched)),
    };
    this.#change(() => this.#grasps.set(grasp, pose));
    this.#ask(grasp, { type: "grab", hand, id: touched?.id, pose: onWire(pose) });
    return grasp;
  }

  /** `velocity` is in metres a second. */
  release(grasp: Grasp, velocity = new Vector3()): void {
    const { hand, thing } = grasp;
    if (!this.#grasps.has(grasp)) return;
    this.#drop(grasp);
    const back = thing && this.#returns.get(thing);
    if (back) back.revision = this.app.state.world.peek()?.revision;
    this.app.link.ask({ type: "release", hand, throw: velocity.toArray() }).catch((error) => {
      if (!back) return;
      back.revision = undefined;
      this.#report(error);
    });
  }

  /** The page already says so when the connection is lost. */
  #report(error: unknown): void {
    if (this.app.link.connection.peek() === "open") this.app.state.report(error);
  }

  #drop(grasp: Grasp): void {
    this.#change(() => this.#grasps.delete(grasp));
    grasp.thing = undefined;
  }

  /** Has a hand come or go, and starts afresh from where things and hands now are. */
  #change(change: () => void): void {
    this.#tell();
    const were = new Map([...this.#bases].map(([thing, basis]) => [thing, predict(thing, basis)]));
    change();
    this.#changes += 1;
    this.#bases.clear();
    for (const { thing } of this.#grasps.keys()) {
      if (!thing) continue;
      const matrix = were.get(thing) ?? thing.matrix.clone();
      this.#bases.set(thing, { matrix, poses: new Map(this.#grasps) });
      this.#returns.delete(thing);
    }
    for (const [thing, from] of were) {
      if (!this.#bases.has(thing)) this.#returns.set(thing, { from, seconds: 0 });
    }
  }

  /** Tells the stage of the hands that have moved. */
  #tell(): void {
    for (const [grasp, told] of this.#grasps) {
      const { hand, pose, thing } = grasp;
      const isStill = pose.position.equals(told.position) && pose.rotation.equals(told.rotation);
      if (isStill || !thing) continue;
      this.#grasps.set(grasp, pose);
      this.#ask(grasp, { type: "move", hand, pose: onWire(pose) });
    }
  }

  async #ask(grasp: Grasp, request: Request): Promise<void> {
    const { link, things } = this.app;
    const [poses, changes] = [new Map(this.#grasps), this.#changes];
    this.#unanswered += 1;
    try {
      const { id, matrix } = await link.ask<Held>(request);
      const thing = things.get(id);
      if (!thing || !this.#grasps.has(grasp)) return;
      const isCurrent = changes === this.#changes;
      if (thing !== grasp.thing) this.#change(() => Object.assign(grasp, { thing }));
      if (isCurrent) this.#bases.set(thing, { matrix: new Matrix4().fromArray(matrix), poses });
    } catch (error) {
      if (!this.#grasps.has(grasp)) return;
      if (grasp.thing) this.#report(error);
      // Nothing more is to be sent for it, but the stage may still think that it holds.
      grasp.pose = this.#grasps.get(grasp) ?? grasp.pose;
      this.#drop(grasp);
      link.send({ type: "ask", request: { type: "release", hand: grasp.hand, throw: [0, 0, 0] } });
    } finally {
      this.#unanswered -= 1;
    }
  }

  #step(seconds: number): boolean {
    const { link, state, things } = this.app;
    if (link.connection.peek() !== "open") for (const it of this.#grasps.keys()) this.release(it);
    if (!this.#unanswered) this.#tell();
    for (const [thing, basis] of this.#bases) {
      const matrix = predict(thing, basis);
      if (!thing.steered?.equals(matrix)) things.steer(thing, matrix);
    }
    for (const [thing, back] of this.#returns) {
      if (back.revision !== state.world.peek()?.revision) back.seconds += seconds;
      const share = MathUtils.smoothstep(back.seconds, 0, HAND_BACK_SECONDS);
      things.steer(thing, undefined);
      if (share === 1) this.#returns.delete(thing);
      else {
        thing.place();
        things.steer(thing, blend(back.from, thing.matrix, share));
      }
    }
    return false;
  }
}

/** What is likely to move when `touched` is grabbed, if anything will. */
export const handle = (touched: Thing): Thing | undefined =>
  [...touched.lineage()].find(({ facts }) => facts.grabbable);

/** The Figment that a thing is, or is part of. */
export const figmentAround = (thing: Thing): Thing | undefined =>
  [...thing.lineage()].find(({ facts }) => facts.figment);

function predict(thing: Thing, { matrix, poses }: Basis): Matrix4 {
  const [first, second] = [...poses].filter(([grasp]) => grasp.thing === thing);
  if (!first) return matrix;
  const [{ pose }, was] = first;
  // What a second hand does to a Figment is up to its grips.
  if (!second || figmentAround(thing)) {
    return matrixOf(pose).multiply(matrixOf(was).invert()).multiply(matrix);
  }
  const [from, to] = [span(was, second[1]), span(pose, second[0].pose)];
  if (!from.length || !to.length) return matrix;
  const turn = new Quaternion().setFromUnitVectors(from.direction, to.direction);
  return new Matrix4()
    .compose(to.middle, turn, new Vector3().setScalar(to.length / from.length))
    .multiply(new Matrix4().makeTranslation(from.middle.negate()))
    .multiply(matrix);
}

function span({ position: a }: Pose, { position: b }: Pose) {
  const direction = b.clone().sub(a).normalize();
  return { middle: a.clone().lerp(b, 0.5), direction, length: a.distanceTo(b) };
}

function blend(from: Matrix4, to: Matrix4, share: number): Matrix4 {
  const parts = (matrix: Matrix4) => {
    const all = [new Vector3(), new Quaternion(), new Vector3()] as const;
    matrix.decompose(...all);
    return all;
  };
  const [a, b] = [parts(from), parts(to)];
  return new Matrix4().compose(
    a[0].lerp(b[0], share),
    a[1].slerp(b[1], share),
    a[2].lerp(b[2], share),
  );
}

function onWire({ position, rotation: { x, y, z, w } }: Pose): WirePose {
  return { position: position.toArray(), rotation: [x, y, z, w] };
}
