/** What the agent has put up, as pictures that can stand in the scene in a headset. */

import { computed, type ReadonlySignal } from "@preact/signals";
import type { App } from "../app";
import { act } from "../ui/world";
import { paintCard } from "./paint";
import { allShown, type Shown } from "./shown";

const WIDTH = 0.6;
const ASPECT = 4 / 3;

export interface Card {
  id: string;
  /** Changes with its content. */
  version: unknown;
  /** In the world, if the agent has said where. */
  position?: [number, number, number];
  metres: [width: number, height: number];
  /** The canvas has the card's proportions. */
  paint(): Promise<HTMLCanvasElement>;
  /** Closes it for everyone. */
  close(): void;
}

export function cards(app: App): ReadonlySignal<Card[]> {
  const card = (shown: Shown): Card => {
    const panel = shown.content.kind === "panel" ? shown.content.panel : undefined;
    const width = panel?.width ?? WIDTH;
    const height = panel?.height ?? width / ASPECT;
    const point = typeof panel?.position === "object" ? panel.position : undefined;
    return {
      id: shown.id,
      version: JSON.stringify(shown),
      position: point ? [point.x ?? 0, point.y ?? 0, point.z ?? 0] : undefined,
      metres: [width, height],
      paint: () => paintCard(shown, width / height),
      close: () => act(app, shown.close),
    };
  };
  const seen = () => allShown(app.state).filter(({ content }) => content.kind !== "audio");
  return computed(() => seen().map(card));
}
