/** The conversation, with the agent's calls and the pictures that it saw. */

import { useSignal } from "@preact/signals";
import type { App } from "../app";
import { Markdown } from "../panels/lazy";
import type { Entry, Seen } from "../wire";
import { Icon, Spinner } from "./icons";
import { dialog, showDrawer } from "./layout";
import { Button, Dialog, Download, Empty, IconButton, Problem, useTail } from "./parts";
import { type Call, deedOf, subjectOf } from "./words";

const ENDINGS = { done: "check", failed: "alert", cancelled: "close" } as const;

export function Feed({ app: { state } }: { app: App }) {
  const entries = state.journal.value;
  return (
    <aside class="surface drawer activity" aria-label="Activity">
      <header class="heading">
        <h2>Activity</h2>
        <IconButton
          icon="close"
          label="Close the activity"
          onClick={() => showDrawer("activity")}
        />
      </header>
      <div class="scroll" ref={useTail()}>
        <div class="entries" role="log">
          {entries.map((entry) => (
            <Line key={entry.id} entry={entry} />
          ))}
          <Saying state={state} />
          {!entries.length && (
            <Empty icon="chat" title="Nothing yet">
              What the agent says, does and sees will be here.
            </Empty>
          )}
        </div>
      </div>
      {state.hello.value?.listening === false && (
        <footer class="row">
          <p class="grow">No model answers here.</p>
          <Button onClick={() => (dialog.value = "connect")}>Connect one</Button>
        </footer>
      )}
    </aside>
  );
}

/** Apart from the rest, so that each new word redraws only this. */
function Saying({ state }: { state: App["state"] }) {
  const text = state.saying.value?.caption?.text;
  if (!text) return null;
  return (
    <div class="entry agent" aria-hidden="true">
      <Markdown text={text} />
    </div>
  );
}

function Line({ entry }: { entry: Entry }) {
  return (
    <div class={`entry ${entry.kind}`}>
      {entry.kind === "person" && entry.text && <p class="bubble">{entry.text}</p>}
      {entry.kind === "agent" && <Markdown text={entry.text} />}
      {entry.kind === "fault" && <Problem>{entry.text}</Problem>}
      {entry.kind === "call" && <Deed call={entry} />}
      {entry.pictures.length > 0 && (
        <div class="pictures">
          {entry.pictures.map((seen) => (
            <Picture key={seen.url} {...seen} />
          ))}
        </div>
      )}
    </div>
  );
}

function Deed({ call }: { call: Call }) {
  const { state, note, file, seconds } = call;
  const time = seconds && seconds >= 1 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : "";
  return (
    <>
      <details class={state}>
        <summary>
          <span class="state" role="img" aria-label={state}>
            {state === "running" ? <Spinner /> : <Icon name={ENDINGS[state]} />}
          </span>
          <span class="clip grow">
            {deedOf(call)} <span class="quiet">{subjectOf(call)}</span>
          </span>
          <small>{state === "cancelled" ? "Cancelled" : time}</small>
          <Icon name="forward" />
        </summary>
        <pre>{`${call.tool} ${indented(call.arguments)}`}</pre>
      </details>
      {note && <p class="note">{note}</p>}
      {file && <Download href={file}>{file.split("/").at(-1)}</Download>}
    </>
  );
}

/** Long arguments are cut short, and then are no longer JSON. */
function indented(json: string): string {
  try {
    const spread = JSON.stringify(JSON.parse(json), undefined, 2);
    return spread.replace(/\[\n[-\d\s.,e]+\]/g, (numbers) => numbers.replace(/\s/g, ""));
  } catch {
    return json;
  }
}

function Picture({ url, label }: Seen) {
  const [isLarge, isGone] = [useSignal(false), useSignal(false)];
  if (isGone.value) return <small>This picture is no longer kept.</small>;
  return (
    <>
      <button type="button" title={label} onClick={() => (isLarge.value = true)}>
        <img
          class="thumbnail"
          src={url}
          alt={label}
          loading="lazy"
          onError={() => (isGone.value = true)}
        />
      </button>
      {isLarge.value && (
        <Dialog title={label} class="enlarged" onClose={() => (isLarge.value = false)}>
          <img src={url} alt={label} />
        </Dialog>
      )}
    </>
  );
}
