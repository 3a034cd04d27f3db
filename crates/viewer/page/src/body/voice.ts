/** Says lines one after another: from a recording, in the browser's voice, or only as a caption. */

import { type ReadonlySignal, signal } from "@preact/signals";
import { MathUtils } from "three";
import { mediaSource, type Source } from "../panels/address";
import type { VoiceConfig } from "../wire";

const LETTERS_A_SECOND = 15;
const LEAST_MS = 900;
/** How long the last caption stays. */
const LINGER_MS = 1500;
/** A browser without a voice may neither begin nor fail. */
const START_PATIENCE_MS = 4000;
/** How many lines of earlier speech may still be waiting when new speech begins. */
const BACKLOG = 8;

export interface Line {
  /** One, unless it has a recording. */
  sentences: string[];
  voice?: VoiceConfig;
  recording?: string;
  /** It is shown, but not heard. */
  silent?: boolean;
}

export class Voice {
  /** The sentence that is being said, or was a moment ago. */
  readonly sentence = signal("");
  #waiting: Line[] = [];
  #line?: Line;
  /** Ends the sound and the timers of what is going on. */
  #turn = new AbortController();

  constructor(private readonly muted: ReadonlySignal<boolean>) {
    muted.subscribe((quiet) => quiet && this.#line && this.#play({ ...this.#line, silent: true }));
  }

  get speaking(): boolean {
    return this.#line !== undefined;
  }

  say(lines: Line[]): void {
    this.#waiting.push(...lines);
    if (!this.#line && lines.length) this.#next();
  }

  /** Makes way for new speech. What is being heard may finish, but a mere caption need not. */
  makeWay(): void {
    if (this.#line?.silent) this.stop();
    this.#waiting = this.#waiting.slice(0, BACKLOG);
  }

  stop(): void {
    this.#turn.abort();
    [this.#waiting, this.#line, this.sentence.value] = [[], undefined, ""];
  }

  #next(): void {
    const line = this.#waiting.shift();
    if (line) {
      this.#play(line);
    } else {
      this.#line = undefined;
      after(LINGER_MS, this.#begin(), () => this.stop());
    }
  }

  #begin(): AbortSignal {
    this.#turn.abort();
    this.#turn = new AbortController();
    return this.#turn.signal;
  }

  #play(line: Line): void {
    const signal = this.#begin();
    const [text = "", ...others] = line.sentences;
    const silent = line.silent || this.muted.peek();
    this.#line = { ...line, silent };
    this.sentence.value = text;
    const source = mediaSource(line.recording ?? "");
    if (source && !silent) {
      this.#playRecording(line, source, signal);
      return;
    }
    this.#waiting.unshift(...others.map((it) => ({ ...line, sentences: [it], recording: "" })));
    this.#line.sentences = [text];
    if (!silent && /[\p{L}\p{N}]/u.test(text) && "speechSynthesis" in window) {
      this.#read(this.#line, text, signal);
    } else {
      after(Math.max(LEAST_MS, (1000 * text.length) / LETTERS_A_SECOND), signal, () =>
        this.#next(),
      );
    }
  }

  #playRecording(line: Line, source: Source, signal: AbortSignal): void {
    const audio = Object.assign(new Audio(), source);
    const fail = () => signal.aborted || this.#play({ ...line, recording: undefined });
    const follow = () => {
      const sentence = sentenceAt(line.sentences, audio.currentTime / audio.duration);
      this.sentence.value = line.sentences[sentence] ?? "";
      this.#line = { ...line, sentences: line.sentences.slice(sentence) };
    };
    audio.addEventListener("timeupdate", follow, { signal });
    audio.addEventListener("ended", () => this.#next(), { signal });
    audio.addEventListener("error", fail, { signal });
    signal.addEventListener("abort", () => audio.pause());
    audio.play().catch(fail);
  }

  #read(line: Line, text: string, signal: AbortSignal): void {
    const utterance = new SpeechSynthesisUtterance(text);
    const wanted = line.voice?.voice?.toLowerCase();
    const named = speechSynthesis.getVoices().filter((it) => wanted && matches(it, wanted));
    const voice = named.find(({ name }) => name.toLowerCase() === wanted) ?? named[0];
    if (voice) utterance.voice = voice;
    utterance.rate = MathUtils.clamp(line.voice?.speed ?? 1, 0.1, 10);
    let stage: "asked" | "begun" | "ended" = "asked";
    const fail = () => this.#play({ ...line, silent: true });
    const begin = () => {
      stage = "begun";
    };
    const end = () => {
      stage = "ended";
      this.#next();
    };
    utterance.addEventListener("start", begin, { signal });
    utterance.addEventListener("end", end, { signal });
    utterance.addEventListener("error", fail, { signal });
    signal.addEventListener("abort", () => stage !== "ended" && speechSynthesis.cancel());
    after(START_PATIENCE_MS, signal, () => stage === "asked" && fail());
    speechSynthesis.speak(utterance);
  }
}

const matches = ({ name, lang }: SpeechSynthesisVoice, wanted: string) =>
  name.toLowerCase().includes(wanted) || lang.toLowerCase() === wanted;

function after(ms: number, signal: AbortSignal, then: () => void): void {
  const timer = setTimeout(then, ms);
  signal.addEventListener("abort", () => clearTimeout(timer));
}

/** Which sentence is being said a share of the way through all of them. */
export function sentenceAt(sentences: string[], share: number): number {
  let letters = (share || 0) * sentences.join("").length;
  const index = sentences.findIndex(({ length }) => {
    letters -= length;
    return letters <= 0;
  });
  return index < 0 ? Math.max(sentences.length - 1, 0) : index;
}
