/** The sound player, and the controls that it shares with the video player. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { App } from "../app";
import { head } from "../body";
import { NumberField } from "../ui/fields";
import { Icon } from "../ui/icons";
import { Button, IconButton, Problem } from "../ui/parts";
import { act } from "../ui/world";
import type { Action, Audio } from "../wire";
import { mediaSource, whyUnloaded } from "./address";

/** A sound that comes from the body fades beyond this many metres. */
const NEAR = 2;
const FADE_MS = 100;

/** It plays once through: give it a new key to start again. */
export function Sound({ app, audio }: { app: App; audio: Audio }) {
  const { paused, volume, spatial } = audio;
  const player = useRef<HTMLAudioElement>(null);
  const [state, setState] = useState<"fine" | "blocked" | "ended" | "failed">("fine");
  const source = mediaSource(audio.url);
  const play = () =>
    player.current?.play().then(
      () => setState("fine"),
      ({ name }: Error) => name === "NotAllowedError" && setState("blocked"),
    );
  useEffect(() => {
    if (paused) player.current?.pause();
    else play();
  }, [paused]);
  useEffect(() => {
    const fade = () => {
      const metres = spatial ? app.view.camera.position.distanceTo(head) : 0;
      if (player.current) player.current.volume = (volume * NEAR) / Math.max(NEAR, metres);
    };
    fade();
    const timer = spatial ? setInterval(fade, FADE_MS) : undefined;
    return () => clearInterval(timer);
  }, [volume, spatial]);

  if (!source || state === "failed") return <Problem>{whyUnloaded("sound", source)}</Problem>;
  return (
    <Transport
      app={app}
      isPaused={paused}
      toggle={{ type: "action:pause_audio", resume: paused }}
      volume={volume}
      turn={(volume) => ({ type: "action:set_audio_volume", volume })}
    >
      <audio
        ref={player}
        {...source}
        loop={audio.loop}
        onEnded={() => setState("ended")}
        onError={() => setState("failed")}
      />
      {state !== "fine" && !paused && (
        <Button class="primary" onClick={play}>
          {state === "blocked" ? "Turn the sound on" : "Play again"}
        </Button>
      )}
    </Transport>
  );
}

interface TransportProps {
  app: App;
  isPaused: boolean;
  toggle: Action;
  /** From 0 to 1. */
  volume: number;
  turn(volume: number): Action;
  children: ComponentChildren;
}

export function Transport({ app, isPaused, toggle, volume, turn, children }: TransportProps) {
  return (
    <footer class="row transport">
      <IconButton
        icon={isPaused ? "play" : "pause"}
        label={isPaused ? "Play" : "Pause"}
        onClick={() => act(app, toggle)}
      />
      <Icon name="sound" />
      <NumberField
        type="range"
        label="Volume"
        {...{ min: 0, max: 1, step: 0.01 }}
        value={volume}
        commit={(to) => app.link.act(turn(to)).catch(app.state.report)}
      />
      {children}
    </footer>
  );
}
