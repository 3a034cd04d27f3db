/** The agent's body and voice. */

import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { Vector3 } from "three";
import type { App } from "../app";
import { reason } from "../reason";
import type { Shell } from "../wire";
import type { Avatar } from "./avatar";
import { buildCharacter } from "./character";
import type { Complain } from "./director";
import { Performer } from "./performer";
import { Speaker } from "./speech";

const words = signal("");

/** The words to show now: the end of the open stream, or the sentence being said, or none. */
export const caption: ReadonlySignal<string> = words;
/** The middle of the body's head, in the world. */
export const head = new Vector3(0, 0.94, 0);

export function attachBody(app: App): void {
  const { view, state } = app;
  const { voice, streamed } = new Speaker(app);
  effect(() => {
    words.value = streamed.value || voice.sentence.value;
  });

  const complain: Complain = (what, error) => {
    const why = reason(error).replace(/^THREE\.\w+: |\.$/g, "");
    state.notify(`${what} could not be loaded: ${why}.`, "error");
  };
  let performer: Performer | undefined;
  // As text, so that the same shell after a reconnection is no change.
  const wanted = computed(() => JSON.stringify(state.hello.value?.shell));
  wanted.subscribe(async (text) => {
    const shell = state.hello.peek()?.shell;
    if (!shell) return;
    const { avatar, scale } = await view.track(embody(shell, complain));
    if (wanted.peek() !== text) return;
    performer?.dispose();
    performer = new Performer(app, avatar, scale, complain);
    view.scene.add(performer.group);
  });

  view.onFrame((seconds) => {
    const body = state.body.peek();
    if (!performer || !body) return false;
    const changed = performer.step(body, voice.speaking, seconds);
    head.copy(performer.head);
    return changed;
  });
}

/** The shell's own body if it has one that loads, and otherwise the built-in one. */
async function embody(
  { model, scale, animationPack }: Shell,
  complain: Complain,
): Promise<{ avatar: Avatar; scale: number }> {
  try {
    const isOwn = model && model !== "default";
    const avatar = isOwn ? await (await import("./model")).loadModel(model) : buildCharacter();
    if (animationPack && typeof animationPack !== "string") {
      await (await import("./model")).loadPack(avatar, animationPack, complain);
    }
    return { avatar, scale: scale ?? 1 };
  } catch (error) {
    complain("The built-in body stands in, as the shell's own", error);
    return { avatar: buildCharacter(), scale: 1 };
  }
}
