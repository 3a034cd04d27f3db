/** The box in which a person talks to the agent, and the caption of what it says. */

import { signal, useSignal } from "@preact/signals";
import type { App } from "../app";
import { caption } from "../body";
import { dictate } from "./dictation";
import { Icon } from "./icons";
import { dialog, drawers, showTab, toggleOf } from "./layout";
import { Button, IconButton } from "./parts";
import { doingOf } from "./words";

/** With sharing on, words that have one of these go with the person's view. */
const ABOUT_THE_VIEW = new RegExp(
  "look at this|look here|look around|take a look|check this out|see this|see what i see|show you|" +
    "can you see|do you see|describe what you see|what is this|what['’]s this|what am i looking at",
  "i",
);

/** It outlasts a reload. */
const draft = signal(sessionStorage.getItem("draft") ?? "");
draft.subscribe((text) => sessionStorage.setItem("draft", text));
const endDictation = signal<(() => void) | undefined>();

async function send(app: App): Promise<void> {
  const { state, link } = app;
  const text = draft.value.trim();
  if (!text) return;
  endDictation.value?.();
  draft.value = "";
  try {
    if (state.sharing.value?.on && ABOUT_THE_VIEW.test(text)) return await app.shareView(text);
    await link.ask({ type: "tell", event: { type: "event:user_speech", text, isFinal: true } });
    if (!state.hello.value?.listening) dialog.value = "connect";
  } catch (error) {
    draft.value = `${text} ${draft.value}`.trim();
    state.report(error);
  }
}

function startDictation({ state }: App): void {
  const typed = draft.value;
  endDictation.value = dictate?.({
    heard: (text) => (draft.value = `${typed} ${text}`.trim()),
    failed: state.report,
    ended: () => (endDictation.value = undefined),
  });
}

export function Talk({ app }: { app: App }) {
  const sendOnEnter = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send(app);
  };
  return (
    <section class="surface pill talk" aria-label="Talk">
      <IconButton icon="chat" label="Activity" {...toggleOf("activity")} />
      <textarea
        id="message"
        aria-label="Message"
        placeholder="Say something"
        rows={1}
        maxLength={20_000}
        enterkeyhint="send"
        value={draft.value}
        onInput={({ currentTarget }) => (draft.value = currentTarget.value)}
        onKeyDown={sendOnEnter}
      />
      {dictate && (
        <IconButton
          icon="mic"
          label="Dictate"
          class="lit"
          aria-pressed={endDictation.value !== undefined}
          onClick={endDictation.value ?? (() => startDictation(app))}
        />
      )}
      <IconButton
        icon="stop"
        label="Stop"
        title="Stop the agent and pause the world (Esc)"
        class={doingOf(app.state).tone === "busy" ? "urgent" : ""}
        onClick={() => app.stop()}
      />
      <IconButton
        icon="send"
        label="Send"
        class="primary"
        disabled={!draft.value.trim()}
        onClick={() => send(app)}
      />
    </section>
  );
}

/** The lines just above the box. */
export function Asides({ app }: { app: App }) {
  const fault = app.state.status.value?.fault;
  return (
    <div class="asides">
      <div class="captions" aria-live="polite" aria-busy={!!app.state.saying.value?.caption}>
        {caption.value && (
          <div class="caption">
            <p>{caption.value}</p>
          </div>
        )}
      </div>
      {fault && <Fault key={fault.message} message={fault.message} />}
      {!caption.value && <Hint app={app} />}
    </div>
  );
}

function Fault({ message }: { message: string }) {
  const isRead = useSignal(false);
  if (isRead.value || drawers.value.includes("activity")) return null;
  return (
    <div class="surface notice error" role="alert">
      <Icon name="alert" />
      <p>{message}</p>
      <IconButton icon="close" label="Dismiss" onClick={() => (isRead.value = true)} />
    </div>
  );
}

function Hint({ app: { state, things } }: { app: App }) {
  const isRead = useSignal(false);
  const isEmpty = things.version.value >= 0 && things.count === 0;
  const isUnheard = state.hello.value?.listening === false;
  const picked = things.get(state.selected.value);
  if (picked && !drawers.value.includes("objects")) {
    return (
      <div class="surface hint">
        <p class="clip">{picked.facts.name}</p>
        <Button class="link" onClick={() => showTab("Objects")}>
          Inspect
        </Button>
      </div>
    );
  }
  // Whoever has an agent at work through MCP needs no telling.
  if (isRead.value || !state.world.value || state.journal.value.length) return null;
  if (!isEmpty && !isUnheard) return null;
  return (
    <div class="surface hint">
      <p>{isUnheard ? "No model is connected." : "Ask for something, or drop a model here."}</p>
      {isUnheard && (
        <Button class="link" onClick={() => (dialog.value = "connect")}>
          Connect one
        </Button>
      )}
      <IconButton icon="close" label="Dismiss the hint" onClick={() => (isRead.value = true)} />
    </div>
  );
}
