/** What the page has to say: how the connection stands, the agent's request to see, and news. */

import { effect, useSignal } from "@preact/signals";
import type { App } from "../app";
import { Icon, Spinner } from "./icons";
import { Button, IconButton } from "./parts";

export function Notices({ app }: { app: App }) {
  return (
    <div class="notices" aria-live="polite">
      <Connection app={app} />
      <Request app={app} />
      <NeedsHttps />
      {app.state.notices.value.map(({ text, tone }) => (
        <div key={text} class={`surface notice ${tone}`}>
          <Icon name={tone === "error" ? "alert" : "info"} />
          <p>{text}</p>
        </div>
      ))}
    </div>
  );
}

/** Gives a sign each time the agent takes a picture. */
export function announceCaptures({ state }: App): void {
  let known: number | undefined;
  effect(() => {
    const captures = state.sharing.value?.captures;
    const hasGrown = known !== undefined && captures !== undefined && captures > known;
    known = captures;
    if (hasGrown) state.notify("The agent took a look");
  });
}

function Connection({ app: { link, state } }: { app: App }) {
  const connection = link.connection.value;
  if (connection === "refused") {
    return (
      <div class="surface notice error">
        <Icon name="alert" />
        <p>
          <strong>This link no longer works.</strong> Open the one that the server printed when it
          started.
        </p>
      </div>
    );
  }
  if (connection === "open" && state.world.value) return null;
  return (
    <div class="surface notice">
      <Spinner />
      {connection === "reconnecting" ? (
        <p>
          <strong>Reconnecting…</strong> The world is saved, and returns when the server does.
        </p>
      ) : (
        <p>Opening the world…</p>
      )}
    </div>
  );
}

function Request({ app }: { app: App }) {
  const { link, state } = app;
  if (!state.sharing.value?.requested) return null;
  return (
    <div class="surface notice asking">
      <Icon name="camera" />
      <p>
        <strong>The agent asks to see.</strong> It gets the virtual scene, never your camera or your
        room.
      </p>
      <div class="row">
        <Button class="plain" onClick={() => link.ask({ type: "dismiss" }).catch(state.report)}>
          Not now
        </Button>
        <Button class="primary" onClick={() => app.share(true)}>
          Allow
        </Button>
      </div>
    </div>
  );
}

function NeedsHttps() {
  const isRead = useSignal(false);
  if (isSecureContext || isRead.value) return null;
  return (
    <div class="surface notice asking">
      <Icon name="headset" />
      <p>
        <strong>A headset needs HTTPS.</strong> Start with <code>ngram-spatial serve --lan</code>{" "}
        and open the link that it prints.
      </p>
      <IconButton icon="close" label="Dismiss" onClick={() => (isRead.value = true)} />
    </div>
  );
}
