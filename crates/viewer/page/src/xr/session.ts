/** One visit to the world in a headset, from its first frame to its end. */

import type { ReadonlySignal } from "@preact/signals";
import { stanceOf, stand } from "../hands/camera";
import type { Reach } from "../hands/reach";
import type { Figment } from "../ui/figments";
import type { Hand } from "../wire";
import { Desk } from "./desk";
import { Input, type Setting } from "./input";
import { Wearer } from "./wearer";

const HANDS: Hand[] = ["right", "left", "pointer", "touch"];

/** What a session shares with the screen. */
export interface Shared {
  reach: Reach;
  figment: ReadonlySignal<Figment | undefined>;
}

/** Shows the world in `session` until that ends. Returns what it does in each frame. */
export async function begin(session: XRSession, mode: "ar" | "vr", { reach, figment }: Shared) {
  const { app } = reach;
  const { view, state } = app;
  const { xr } = view.renderer;
  const [onScreen, capabilities] = [stanceOf(view), view.capabilities];
  const wearer = new Wearer(app, await session.requestReferenceSpace("local-floor"));
  await xr.setSession(session);

  const inputs = new Map<XRInputSource, Input>();
  let around: Setting | undefined;
  let isLost = true;
  const recentre = () => {
    isLost = true;
  };

  const inputOf = (source: XRInputSource): Input | undefined => {
    const taken = [...inputs.values()].map(({ pointer }) => pointer.hand);
    const own = HANDS.filter((hand) => hand === source.handedness);
    const hand = [...own, ...HANDS].find((it) => !taken.includes(it));
    if (around && hand && !inputs.has(source)) inputs.set(source, new Input(source, hand, around));
    return inputs.get(source);
  };
  const forget = (source: XRInputSource) => {
    inputs.get(source)?.dispose();
    inputs.delete(source);
  };
  for (const button of ["select", "squeeze"] as const) {
    session.addEventListener(`${button}start`, ({ inputSource, frame }) =>
      inputOf(inputSource)?.press(button, frame),
    );
    session.addEventListener(`${button}end`, ({ inputSource, frame }) =>
      inputs.get(inputSource)?.release(button, frame),
    );
  }
  // Behind the headset's own menu no release is heard.
  session.addEventListener("visibilitychange", () => [...inputs.keys()].forEach(forget));
  wearer.space.addEventListener("reset", recentre);
  session.addEventListener("end", () => {
    [...inputs.keys()].forEach(forget);
    around?.desk.dispose();
    [view.capabilities, view.mode.value] = [capabilities, "desktop"];
    stand(view, onScreen);
  });

  const handTracking = session.enabledFeatures?.includes("hand-tracking");
  [view.capabilities, view.mode.value] = [{ ...capabilities, handTracking }, mode];
  state.notify("For the menu, press B or Y, or hold a pinch on nothing.");

  return (seconds: number, frame: XRFrame): void => {
    if (!wearer.track(frame)) return;
    if (isLost) {
      isLost = false;
      wearer.recentre();
      around?.desk.gather();
    }
    around ??= {
      reach,
      wearer,
      desk: new Desk(app, wearer, figment, [
        { label: "Exit", click: () => session.end().catch(state.report) },
        { label: "Recentre", click: recentre },
      ]),
    };
    for (const source of inputs.keys())
      if (![...session.inputSources].includes(source)) forget(source);
    for (const source of session.inputSources) inputOf(source)?.step(seconds, frame);
    around.desk.step(
      seconds,
      [...inputs.values()].flatMap(({ hovered }) => hovered ?? []),
    );
  };
}
