/** The top bar: where this is, what the agent is doing, history, and what it may see. */

import type { App } from "../app";
import { enterXr, xrSupport } from "../xr/support";
import { Icon, Spinner } from "./icons";
import { dialog, toggleOf } from "./layout";
import { Button, IconButton } from "./parts";
import { doingOf } from "./words";
import { command } from "./world";

export function Bar({ app }: { app: App }) {
  return (
    <header class="bar">
      <Identity app={app} />
      <History app={app} />
      <Senses app={app} />
    </header>
  );
}

function Identity({ app: { state, link, view } }: { app: App }) {
  const isOpen = link.connection.value === "open";
  const { text, tone } = isOpen ? doingOf(state) : { text: "Not connected", tone: "away" };
  return (
    <div class="surface pill identity">
      <IconButton icon="cube" label="Objects" {...toggleOf("objects")} />
      <div class="titles">
        <h1 class="clip">{state.world.value?.name ?? "ngram-spatial"}</h1>
        <p class={`clip doing ${tone}`} role="status">
          {text}
        </p>
      </div>
      {view.loading.value > 0 && (
        <span class="loading" role="progressbar" aria-label="Loading files" title="Loading files">
          <Spinner />
        </span>
      )}
    </div>
  );
}

function History({ app }: { app: App }) {
  const world = app.link.connection.value === "open" ? app.state.world.value : undefined;
  const give = (name: string) => () => command(app, name).catch(app.state.report);
  const isPaused = app.state.world.value?.paused;
  return (
    <div class="surface pill history">
      <IconButton icon="undo" label="Undo" disabled={!world?.canUndo} onClick={give("undo")} />
      <IconButton icon="redo" label="Redo" disabled={!world?.canRedo} onClick={give("redo")} />
      <IconButton
        icon={isPaused ? "play" : "pause"}
        label={isPaused ? "Resume the world" : "Pause the world"}
        class={isPaused ? "held" : ""}
        disabled={!world}
        onClick={give(isPaused ? "resume" : "pause")}
      />
      <span class="paused" role="status">
        {isPaused && "Paused"}
      </span>
    </div>
  );
}

function Senses({ app }: { app: App }) {
  const { state, link } = app;
  const isDown = link.connection.value !== "open";
  const [isShared, isMuted] = [state.sharing.value?.on ?? false, state.muted.value];
  const modes = (["ar", "vr"] as const).filter((mode) => xrSupport.value[mode]);
  return (
    <div class="senses">
      {modes.length > 0 && (
        <div class="surface pill">
          {modes.map((mode) => (
            <Button key={mode} class="plain" onClick={() => enterXr(app, mode).catch(state.report)}>
              <Icon name="headset" />
              <span class="verb">Enter</span> {mode.toUpperCase()}
            </Button>
          ))}
        </div>
      )}
      <div class="surface pill">
        <IconButton
          icon="camera"
          label="View sharing"
          title={`View sharing is ${isShared ? "on: the agent may" : "off: the agent cannot"} see your view`}
          class="lit"
          aria-pressed={isShared}
          disabled={isDown}
          onClick={() => app.share(!isShared)}
        />
        <IconButton
          icon="share"
          label="Share view"
          title="Share view: send what you see now, once"
          disabled={isDown}
          onClick={() => app.shareView().catch(state.report)}
        />
        <IconButton
          icon={isMuted ? "muted" : "sound"}
          label="Mute the voice"
          aria-pressed={isMuted}
          onClick={() => (state.muted.value = !isMuted)}
        />
        <IconButton icon="help" label="Help" onClick={() => (dialog.value = "help")} />
      </div>
    </div>
  );
}
