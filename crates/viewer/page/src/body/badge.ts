/** A sign beside the head that says what the agent is busy with, whatever body it has. */

import { CanvasTexture, Sprite, SpriteMaterial, SRGBColorSpace } from "three";
import { context } from "../scene/picture";
import type { Activity } from "./manners";

const PIXELS = 128;
const COG =
  "M12 7a5 5 0 1 0 0 10a5 5 0 1 0 0-10M12 4.5v2M12 17.5v2M4.5 12h2M17.5 12h2" +
  "M6.7 6.7l1.4 1.4M15.9 15.9l1.4 1.4M6.7 17.3l1.4-1.4M15.9 8.1l1.4-1.4";

export type Sign = Activity | "sleep";

/** Strokes in a square of 24. */
const SIGNS: Record<Sign, string> = {
  thinking: "M6 11.7v.6M12 11.7v.6M18 11.7v.6",
  tool_running: COG,
  working: COG,
  planning: "M6 7h.1M10 7h8M6 12h.1M10 12h8M6 17h.1M10 17h5",
  listening: "M6 10.5v3M10 6v12M14 8v8M18 10.5v3",
  messaging: "M5 7h14v10H5ZM5 7.5l7 5.5l7-5.5",
  error: "M12 5.5v8M12 18v.3",
  sleep: "M5 12h5.5L5 18h5.5M13.5 6H19l-5.5 6H19",
};

export class Badge {
  #pen = context(PIXELS, PIXELS);
  #map = Object.assign(new CanvasTexture(this.#pen.canvas), { colorSpace: SRGBColorSpace });
  #sign?: Sign;
  readonly sprite = new Sprite(
    new SpriteMaterial({ map: this.#map, toneMapped: false, depthWrite: false }),
  );

  constructor() {
    Object.assign(this.sprite, { name: "badge", visible: false });
    // It hangs up and to the right of its place, from wherever it is seen.
    this.sprite.center.set(-0.95, -0.1);
  }

  /** Says whether that changed it. */
  show(sign: Sign | undefined): boolean {
    if (sign === this.#sign) return false;
    this.#sign = sign;
    this.sprite.visible = sign !== undefined;
    if (!sign) return true;
    const pen = this.#pen;
    pen.reset();
    pen.scale(PIXELS / 32, PIXELS / 32);
    pen.fillStyle = sign === "error" ? "#ff6b7a" : "#f2f3f8";
    pen.fill(new Path2D("M18 1a13 13 0 1 0 .1 0ZM4 25.5a2.7 2.7 0 1 0 .1 0Z"));
    pen.translate(7.2, 3.2);
    pen.scale(0.9, 0.9);
    Object.assign(pen, { lineCap: "round", lineJoin: "round" });
    pen.lineWidth = sign === "thinking" || sign === "error" ? 3.6 : 2.2;
    pen.strokeStyle = sign === "error" ? "#fff" : "#5563f0";
    pen.stroke(new Path2D(SIGNS[sign]));
    this.#map.needsUpdate = true;
    return true;
  }
}
