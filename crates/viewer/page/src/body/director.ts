/** Chooses what the body does now, out of all that the stage says of it. */

import { computed } from "@preact/signals";
import type { App } from "../app";
import type { Body } from "../wire";
import type { Avatar, Clip } from "./avatar";
import type { Sign } from "./badge";
import { GESTURES } from "./gestures";
import { ACTIVITIES, type Activity, idle, MOODS, sleep, talk } from "./manners";
import type { Move } from "./stance";

/** A call shows as work once it has run this long, and for this long after, so nothing flickers. */
const WORK_DELAY = 0.3;
const WORK_LINGER = 0.8;
/** A fainter feeling shows only in the face. */
const FELT_IN_POSTURE = 0.3;

export interface Act {
  /** Differs whenever the body should fade to something new. */
  key: string;
  /** How long it has played. */
  time: number;
  /** Whether it was asked for, rather than a way of standing. */
  asked: boolean;
  /** For a humanoid that has no clip for it. */
  move: Move;
  clip?: Clip;
}

interface Playing {
  serial: number;
  /** By this page's clock. */
  began: number;
  /** One from a file, once that has loaded. */
  clip?: Clip;
}

/** Tells the person that something could not be loaded, and why. */
export type Complain = (what: string, error: unknown) => void;

const now = () => performance.now() / 1000;
const has = <T extends object>(table: T, key: PropertyKey): key is keyof T =>
  Object.hasOwn(table, key);

export class Director {
  #calling;
  #work = { from: Number.POSITIVE_INFINITY, to: Number.NEGATIVE_INFINITY };
  #playing?: Playing;

  constructor(
    private readonly app: App,
    private readonly avatar: Avatar,
    private readonly complain: Complain,
  ) {
    this.#calling = computed(() =>
      app.state.journal.value.some((it) => it.kind === "call" && it.state === "running"),
    );
  }

  /** What the agent is busy with, or that it sleeps. */
  sign({ mode }: Body): Sign | undefined {
    const [work, time] = [this.#work, now()];
    if (this.#calling.value) {
      if (time > work.to + WORK_LINGER) work.from = time;
      work.to = time;
    }
    const state = this.app.state.status.peek()?.state ?? "idle";
    if (mode === "sleep") return "sleep";
    if (has(ACTIVITIES, state)) return state;
    const working = work.to - work.from >= WORK_DELAY && time <= work.to + WORK_LINGER;
    return working ? "working" : undefined;
  }

  /** The gesture or clip that is playing. */
  asked({ animation }: Body): Act | undefined {
    if (!animation) {
      this.#playing = undefined;
      return undefined;
    }
    const { serial, name, seconds } = animation;
    if (this.#playing?.serial !== serial) this.#playing = this.#begin(animation);
    const [time, key] = [now() - this.#playing.began, `asked ${serial}`];
    if (animation.type === "gesture") {
      const [clip, move] = [this.#clip(name), has(GESTURES, name) ? GESTURES[name] : undefined];
      return (clip ?? move) && { key, time, asked: true, move: move ?? idle, clip };
    }
    const { clip } = this.#playing;
    const over = !clip || (typeof seconds === "number" && time >= clip.seconds);
    return over ? undefined : { key, time, asked: true, move: idle, clip };
  }

  /** How it stands meanwhile. With reduced motion, time stands still. */
  standing({ feeling }: Body, sign: Sign | undefined, speaking: boolean): Act {
    const time = this.app.view.calm.matches ? 0 : now();
    const act = (key: string, move: Move, ...aliases: string[]): Act => {
      const clip = this.#clip(key, ...aliases);
      return { key, time, asked: false, move, clip };
    };
    const busy = (it: Activity) => act(it, ACTIVITIES[it], it === "working" ? "tool_running" : it);
    if (sign === "sleep") return act(sign, sleep);
    if (feeling && feeling.intensity >= FELT_IN_POSTURE) {
      return act(feeling.emotion, MOODS[feeling.emotion]);
    }
    if (speaking) return act("talk", talk, "talking", "speaking");
    return sign ? busy(sign) : act("idle", idle);
  }

  #clip(...names: string[]): Clip | undefined {
    return names.map((name) => this.avatar.clips?.get(name.toLowerCase())).find(Boolean);
  }

  #begin(animation: NonNullable<Body["animation"]>): Playing {
    const { serial, elapsed, name } = animation;
    const playing: Playing = { serial, began: now() - elapsed };
    if (animation.type === "clip") {
      const load = async () => {
        const { loadClip } = await import("./clips");
        playing.clip = await loadClip(animation.url, animation.format === "fbx", this.avatar);
        playing.began = now() - elapsed;
      };
      this.app.view.track(load().catch((error) => this.complain(`The motion "${name}"`, error)));
    }
    return playing;
  }
}
