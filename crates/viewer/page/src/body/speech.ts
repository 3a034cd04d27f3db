/** Follows what the stage says that the agent is saying, and has each sentence said once. */

import { signal } from "@preact/signals";
import type { App } from "../app";
import type { Said, Saying, Speech } from "../wire";
import { type Line, sentenceAt, Voice } from "./voice";

/** About how many letters of an open stream its caption holds. */
const CAPTION_LETTERS = 200;
/** A stream that rests this long after a full stop, as when a tool call follows, is read out. */
const LULL_MS = 700;

const segmenter = new Intl.Segmenter(undefined, { granularity: "sentence" });

export class Speaker {
  readonly voice: Voice;
  /** The end of the open stream. */
  readonly streamed = signal("");
  /** The open stream, with those of its sentences that the voice has been given. */
  #stream?: { id: string; taken: string[] };
  #lull?: number;
  #said?: Said;
  /** Whether what comes next was said before this page connected. */
  #joining = true;

  constructor(private readonly app: App) {
    this.voice = new Voice(app.state.muted);
    app.link.listen((news) => {
      if (news.type === "hello") this.#joining = true;
      if (news.type !== "update") return;
      if (news.said) this.#hearSaid(news.said);
      if (news.saying) this.#hearSaying(news.saying);
      this.#joining = false;
    });
    // Browsers list their voices some time after they are first asked, and speak on after a page.
    window.speechSynthesis?.getVoices();
    addEventListener("pagehide", () => this.voice.stop());
  }

  #hearSaid(said: Said): void {
    const [before, { utterance, stops }] = [this.#said, said];
    this.#said = said;
    if (before && stops > before.stops) this.voice.stop();
    const known = before?.utterance;
    if (!utterance || (utterance.serial === known?.serial && utterance.text === known.text)) return;

    const sentences = split(utterance.text);
    const taken = this.#stream?.taken ?? [];
    const continues = taken[0] !== undefined && sentences[0]?.startsWith(taken[0]);
    if (!continues) this.voice.makeWay();
    if (this.#joining) {
      const from = sentenceAt(sentences, utterance.elapsed / (utterance.seconds ?? 1));
      this.voice.say([{ sentences: sentences.slice(Math.max(from, taken.length)), silent: true }]);
    } else if (continues) {
      this.#say(beyond(taken, sentences), { voiceConfig: utterance.sound.voiceConfig });
    } else {
      this.#say(sentences, utterance.sound);
    }
  }

  #hearSaying({ caption }: Saying): void {
    const sentences = split(caption?.text ?? "");
    this.streamed.value = ending(sentences);
    clearTimeout(this.#lull);
    if (!caption) {
      this.#stream = undefined;
      return;
    }
    // The last sentence may yet grow.
    const whole = sentences.slice(0, -1);
    if (this.#stream?.id !== caption.streamId) {
      this.#stream = { id: caption.streamId, taken: this.#joining ? whole : [] };
      this.voice.makeWay();
    }
    const stream = this.#stream;
    const take = (taken: string[]) => {
      if (taken.length < stream.taken.length) return;
      this.#say(beyond(stream.taken, taken), {});
      stream.taken = taken;
    };
    take(whole);
    if (/[\p{Sentence_Terminal}:]$/u.test(sentences.at(-1) ?? "")) {
      this.#lull = setTimeout(take, LULL_MS, sentences);
    }
  }

  #say(sentences: string[], { audioData, audioUrl, voiceConfig }: Speech): void {
    const usual = this.app.state.hello.peek()?.shell.voice;
    const voice = {
      voice: voiceConfig?.voice ?? usual?.voice,
      speed: voiceConfig?.speed ?? usual?.speed,
    };
    const type = audioData?.startsWith("UklGR") ? "wav" : "mpeg";
    const recording = audioData ? `data:audio/${type};base64,${audioData}` : audioUrl;
    const lines: Line[] = recording
      ? [{ sentences, voice, recording }]
      : sentences.map((sentence) => ({ sentences: [sentence], voice }));
    this.voice.say(lines);
  }
}

/** The sentences of a text, without its blocks of code and the marks of Markdown. */
function split(text: string): string[] {
  const plain = text
    .replace(/```[\s\S]*?(```|$)/g, "\n")
    .replace(/\[([^[\]\n]*)\]\([^()\s]*\)/g, "$1")
    .replace(/^ *(#+|[-*>]) +|\*\*|`/gm, "");
  return Array.from(segmenter.segment(plain), ({ segment }) => segment.trim()).filter(Boolean);
}

/** What is new in `sentences`. The last of those that were taken may have grown since. */
function beyond(taken: string[], sentences: string[]): string[] {
  const grown = sentences[taken.length - 1]?.slice(taken.at(-1)?.length).trim();
  return [...(grown ? [grown] : []), ...sentences.slice(taken.length)];
}

/** The last sentence, and as many before it as fit a caption. */
function ending(sentences: string[]): string {
  let letters = 0;
  const unfit = sentences.findLastIndex(({ length }, index) => {
    letters += length;
    return letters > CAPTION_LETTERS && index < sentences.length - 1;
  });
  return sentences.slice(unfit + 1).join(" ");
}
