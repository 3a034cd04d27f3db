/** The radial menu. */

import { signal } from "@preact/signals";
import { MathUtils, type Object3D, Vector2 } from "three";
import { ACCENT } from "../hands/marks";
import { DANGER, INK, SURFACE } from "../panels/theme";
import { Board, type Face } from "./board";
import { type Button, closer, font, HOVERED } from "./sheet";
import type { Wearer } from "./wearer";

/** In millimetres. */
const [INNER, OUTER, SEAM] = [62, 205, 4];
const LINE = 24;
const DISTANCE = 0.7;

export type Entry = Button & { isGrave?: boolean };

export class Menu {
  readonly board: Board;
  #open = signal(false);

  /** The entries run clockwise from the top. */
  constructor(
    parent: Object3D,
    private readonly wearer: Wearer,
    entries: () => Entry[],
  ) {
    const layOut = () => (this.#open.value ? wheel(entries(), () => this.toggle()) : undefined);
    this.board = new Board("menu", parent, layOut, { layer: 3 });
  }

  get isOpen(): boolean {
    return this.#open.peek();
  }

  toggle(): void {
    this.#open.value = !this.isOpen;
    this.board.place(this.wearer.before(DISTANCE, 0, -0.12), this.wearer.eye);
  }
}

function wheel(entries: Entry[], close: () => void): Face {
  const [hub, arc] = [new Vector2(OUTER, OUTER), (2 * Math.PI) / entries.length];
  const cross = closer(hub, 0.6 * INNER, close);
  const wedges = entries.map((entry, index) => {
    const angle = index * arc - Math.PI / 2;
    const way = new Vector2(Math.cos(angle), Math.sin(angle));
    const covers = (point: Vector2) => {
      const out = point.clone().sub(hub);
      return (
        out.angleTo(way) <= arc / 2 && MathUtils.clamp(out.length(), INNER, OUTER) === out.length()
      );
    };
    const click = () => {
      close();
      entry.click();
    };
    const middle = hub.clone().addScaledVector(way, 0.35 * INNER + 0.6 * OUTER);
    return { ...entry, name: entry.label, angle, middle, covers, click };
  });
  return {
    size: hub.clone().multiplyScalar(2),
    spots: [...wedges, ...cross.spots],
    paint(pen, hovered) {
      Object.assign(pen, { font: font(19, 600), textAlign: "center", textBaseline: "middle" });
      for (const { label, angle, middle, isOn, isGrave } of wedges) {
        const half = (radius: number) => arc / 2 - SEAM / 2 / radius;
        pen.beginPath();
        pen.arc(hub.x, hub.y, OUTER, angle - half(OUTER), angle + half(OUTER));
        pen.arc(hub.x, hub.y, INNER, angle + half(INNER), angle - half(INNER), true);
        pen.fillStyle = isOn ? ACCENT : hovered === label ? HOVERED : SURFACE;
        pen.fill();
        pen.fillStyle = isGrave ? DANGER : INK;
        const lines = label.split(" ");
        for (const [row, line] of lines.entries()) {
          pen.fillText(line, middle.x, middle.y + LINE * (row - (lines.length - 1) / 2));
        }
      }
      cross.paint(pen, hovered);
    },
  };
}
