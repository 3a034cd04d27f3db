/** What the page knows besides the things of the world, as signals. */

import { batch, signal } from "@preact/signals";
import type { News } from "./link";
import { reason } from "./reason";
import type { Entry, Hello, Update } from "./wire";

const NOTICES = 3;
const NOTICE_MS = 6000;

/** The latest that the server has said of one part of the stage. */
const latest = <Part extends keyof Update>(_: Part) =>
  signal<NonNullable<Update[Part]> | undefined>(undefined);

/** A short message to the person, which goes by itself. */
export interface Notice {
  text: string;
  tone: "info" | "error";
}

export class State {
  readonly hello = signal<Hello | undefined>(undefined);
  readonly world = latest("world");
  readonly surroundings = latest("surroundings");
  readonly projects = latest("projects");
  readonly sharing = latest("sharing");
  readonly body = latest("body");
  readonly said = latest("said");
  readonly saying = latest("saying");
  readonly status = latest("status");
  readonly panels = latest("panels");
  readonly media = latest("media");
  /** Oldest first. */
  readonly journal = signal<readonly Entry[]>([]);

  /** The id of the thing that this person has picked out. */
  readonly selected = signal<string | undefined>(undefined);
  /** Whether this page keeps the agent's voice quiet. */
  readonly muted = signal(localStorage.getItem("muted") === "true");
  readonly notices = signal<readonly Notice[]>([]);

  #playhead = { seconds: 0, at: 0 };

  constructor() {
    this.muted.subscribe((muted) => localStorage.setItem("muted", String(muted)));
  }

  /** The time of models' animations, in seconds. */
  get playhead(): number {
    const { seconds, at } = this.#playhead;
    return this.world.peek()?.paused ? seconds : seconds + (performance.now() - at) / 1000;
  }

  notify(text: string, tone: Notice["tone"] = "info"): void {
    const notice = { text, tone };
    const others = this.notices.peek().filter((other) => other.text !== text);
    this.notices.value = [...others, notice].slice(-NOTICES);
    setTimeout(() => {
      this.notices.value = this.notices.peek().filter((other) => other !== notice);
    }, NOTICE_MS);
  }

  /** For `.catch`: tells the person what went wrong. */
  readonly report = (error: unknown): void => this.notify(reason(error), "error");

  hear(news: News): void {
    if (news.type === "hello") this.#greet(news);
    else if (news.type === "update") batch(() => this.#update(news));
    else if (news.type === "journal") this.#record(news.entries);
  }

  #greet(hello: Hello): void {
    const before = this.hello.peek();
    if (before && before.build !== hello.build) location.reload();
    this.hello.value = hello;
    this.journal.value = [];
  }

  #update(update: Update): void {
    const { removed, things, looks, playhead, ...parts } = update;
    if (typeof playhead === "number") this.#playhead = { seconds: playhead, at: performance.now() };
    for (const part of Object.keys(parts) as (keyof typeof parts)[]) {
      if (part in this) this[part].value = parts[part] ?? undefined;
    }
  }

  #record(entries: Entry[]): void {
    const byId = new Map([...this.journal.peek(), ...entries].map((entry) => [entry.id, entry]));
    this.journal.value = [...byId.values()].slice(-(this.hello.peek()?.journalEntries ?? 0));
  }
}
