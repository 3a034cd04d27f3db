/** YouTube's own player in a frame, steered by messages so that none of its script runs here. */

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { App } from "../app";
import { Problem } from "../ui/parts";
import type { Video } from "../wire";
import { Transport } from "./sound";
import { NewTab } from "./way-out";

const PLAYER = "https://www.youtube-nocookie.com";
/** The player answers only once its script is running, which may be after its frame has loaded. */
const HAIL_MS = 250;

/** It keeps its first video: give it a new key for another. */
export function YouTube({ app, title, video }: { app: App; title: string; video: Video }) {
  const { id, paused, volume, startAt, serial } = video;
  const frame = useRef<HTMLIFrameElement>(null);
  const [state, setState] = useState<"loading" | "loaded" | "ready" | "failed">("loading");
  const src = useMemo(() => {
    const query = `enablejsapi=1&playsinline=1&start=${Math.floor(startAt)}`;
    return `${PLAYER}/embed/${id}?${query}&origin=${encodeURIComponent(location.origin)}`;
  }, []);
  const post = (message: object) =>
    frame.current?.contentWindow?.postMessage(JSON.stringify(message), PLAYER);
  const order = (func: string, ...args: unknown[]) => {
    if (state === "ready") post({ event: "command", func, args });
  };

  useEffect(() => {
    const hear = ({ source, origin, data }: MessageEvent) => {
      if (source !== frame.current?.contentWindow || origin !== PLAYER) return;
      const event = /"event":"(onReady|onError)"/.exec(String(data))?.[1];
      if (event) setState(event === "onReady" ? "ready" : "failed");
    };
    addEventListener("message", hear);
    return () => removeEventListener("message", hear);
  }, []);
  useEffect(() => {
    if (state !== "loaded") return;
    const timer = setInterval(() => post({ event: "listening", channel: "widget" }), HAIL_MS);
    return () => clearInterval(timer);
  }, [state]);
  useEffect(() => order("addEventListener", "onError"), [state]);
  useEffect(() => order("setVolume", volume), [state, volume]);
  useEffect(() => order("seekTo", startAt, true), [state, serial]);
  useEffect(() => order(paused ? "pauseVideo" : "playVideo"), [state, paused, serial]);

  return (
    <>
      <iframe
        ref={frame}
        title={title}
        src={src}
        sandbox="allow-scripts allow-same-origin allow-popups allow-presentation"
        allow="autoplay; encrypted-media; fullscreen; picture-in-picture"
        onLoad={() => setState((now) => (now === "loading" ? "loaded" : now))}
      />
      {state === "failed" && <Problem>YouTube will not play this video here.</Problem>}
      <Transport
        app={app}
        isPaused={paused}
        toggle={{ type: "action:control_youtube", command: paused ? "resume" : "pause" }}
        volume={volume / 100}
        turn={(to) => ({
          type: "action:control_youtube",
          command: "volume",
          volume: Math.round(100 * to),
        })}
      >
        <NewTab href={`https://www.youtube.com/watch?v=${id}&t=${Math.floor(startAt)}`} />
      </Transport>
    </>
  );
}
