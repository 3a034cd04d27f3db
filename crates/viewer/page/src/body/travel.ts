/** Where the body is drawn: a smooth path through the places that the stage reports. */

import { Vector3 } from "three";
import type { Body } from "../wire";

/** How long a walk is carried on without news. */
const GUESS_SECONDS = 0.2;
/** Slower than this, in metres a second, it is standing. */
const STANDING = 0.15;

/** The same angle, from -π to π. */
export const wrapped = (angle: number) => Math.atan2(Math.sin(angle), Math.cos(angle));

/** What is left of a gap after closing on it for a while. A tiny one is gone, so frames can stop. */
export function closing(gap: number, rate: number, seconds: number): number {
  const left = gap * Math.exp(-rate * seconds);
  return Math.abs(left) < 0.002 ? 0 : left;
}

export class Travel {
  readonly position = new Vector3();
  heading = 0;
  /** In metres a second, and 0 while it stands. */
  speed = 0;
  /** How far it went in the latest step. */
  moved = 0;
  #heard?: Body;
  #age = 0;
  #onFoot = false;

  /** `aside` is how far it turns from the stage's heading once it stands. */
  step(body: Body, aside: number, seconds: number): void {
    const { walk } = body;
    if (!this.#heard) {
      this.position.fromArray(body.position);
      this.heading = body.heading;
    }
    this.#age = body === this.#heard ? Math.min(this.#age + seconds, GUESS_SECONDS) : 0;
    this.#heard = body;
    const goal = new Vector3().fromArray(body.position);
    if (walk) {
      const ahead = new Vector3().fromArray(walk.to).sub(goal);
      goal.add(ahead.clampLength(0, walk.speed * this.#age));
      this.#onFoot = true;
    }
    // A move without a walk is a jump.
    if (!this.#onFoot) this.position.copy(goal);
    const gap = this.position.clone().sub(goal);
    const left = closing(gap.length(), 12, seconds);
    this.moved = gap.length() - left;
    this.position.copy(goal).add(gap.setLength(left));
    this.#onFoot = Boolean(walk) || left > 0;
    if (seconds > 0) {
      const speed = walk?.speed ?? this.moved / seconds;
      this.speed = speed < STANDING ? 0 : speed;
    }

    // It finishes its last step before it turns round.
    if (this.speed && !walk) return;
    const heading = body.heading + (walk ? 0 : aside);
    this.heading = heading + closing(wrapped(this.heading - heading), walk ? 14 : 7, seconds);
  }
}
