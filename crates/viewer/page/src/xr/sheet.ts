/** Lays out words, buttons and sliders, one under another, as the face of a board. */

import { Box2, MathUtils, Vector2 } from "three";
import { ACCENT, LIGHT_ACCENT } from "../hands/marks";
import { DANGER, FONT, INK, MUTED, SURFACE } from "../panels/theme";
import { context } from "../scene/picture";
import type { Face, Spot } from "./board";

/** In millimetres. */
const [MARGIN, GAP, LINE, BUTTON, CORNER] = [20, 10, 29, 50, 20];
const MOST_LINES = 5;
export const RAISED = "#2b2f40";
export const HOVERED = "#454b69";
const TONES = { title: INK, plain: INK, quiet: MUTED, error: DANGER };

export interface Button {
  label: string;
  click(): void;
  isOn?: boolean;
  /** Shown in place of the label. */
  swatch?: string;
}

export interface Slider {
  label: string;
  /** From 0 to 1. */
  share: number;
  slide(share: number): void;
  end(meant: boolean): void;
}

export type Row =
  | { text: string; tone?: keyof typeof TONES }
  | { buttons: Button[] }
  | { slider: Slider; reading: string };

type Pen = CanvasRenderingContext2D;
type Piece = Pick<Face, "spots" | "paint"> & { height: number };

const ruler = context(1, 1);
export const font = (size = 21, weight = 500): string => `${weight} ${size}px ${FONT}`;

/** With `close`, it has a button for that. Words alone make it no wider than they are. */
export function sheet(rows: Row[], widest: number, close?: () => void): Face {
  const needs = (row: Row) => ("text" in row && !close ? measure(row.text, font()) + 1 : widest);
  const inner = Math.min(widest - 2 * MARGIN, Math.max(...rows.map(needs)));
  let top = MARGIN;
  const pieces = rows.map((row, index) => {
    const width = close && !index ? inner - BUTTON : inner;
    const piece =
      "text" in row
        ? words(row.text, row.tone ?? "plain", top, width)
        : "buttons" in row
          ? buttons(row.buttons, top, width)
          : slider(row.slider, row.reading, top, width);
    top += piece.height + GAP;
    return piece;
  });
  const size = new Vector2(inner + 2 * MARGIN, top - GAP + MARGIN);
  const all = close ? [...pieces, closer(new Vector2(size.x - 35, 35), 20, close)] : pieces;
  return {
    size,
    spots: all.flatMap(({ spots }) => spots),
    paint(pen, hovered) {
      plate(pen, box(0, 0, size.x, size.y), CORNER, SURFACE);
      pen.textBaseline = "middle";
      for (const { paint } of all) paint(pen, hovered);
    },
  };
}

/** A round button with a cross. */
export function closer(middle: Vector2, radius: number, click: () => void): Omit<Piece, "height"> {
  const { x, y } = middle;
  const covers = (point: Vector2) => point.distanceTo(middle) < 1.4 * radius;
  return {
    spots: [{ name: "Close", middle, covers, click }],
    paint(pen, hovered) {
      const [round, arm] = [box(x - radius, y - radius, 2 * radius, 2 * radius), radius / 3];
      plate(pen, round, radius, hovered === "Close" ? HOVERED : RAISED);
      Object.assign(pen, { strokeStyle: INK, lineWidth: radius / 8, lineCap: "round" });
      const cross = `M${x - arm} ${y - arm}L${x + arm} ${y + arm}m0 ${-2 * arm}L${x - arm} ${y + arm}`;
      pen.stroke(new Path2D(cross));
    },
  };
}

function words(text: string, tone: keyof typeof TONES, top: number, width: number): Piece {
  const face = tone === "title" ? font(24, 650) : font();
  const lines = wrap(text, face, width);
  return {
    height: LINE * lines.length + (tone === "title" ? GAP / 2 : 0),
    spots: [],
    paint(pen) {
      Object.assign(pen, { font: face, fillStyle: TONES[tone], textAlign: "left" });
      for (const [row, line] of lines.entries())
        pen.fillText(line, MARGIN, top + LINE * (row + 0.5));
    },
  };
}

function buttons(all: Button[], top: number, width: number): Piece {
  const each = (width + GAP) / all.length - GAP;
  const placed = all.map((button, index) => {
    const area = box(MARGIN + index * (each + GAP), top, each, BUTTON);
    return { ...button, area, spot: { ...spotOver(area, button.label), click: button.click } };
  });
  return {
    height: BUTTON,
    spots: placed.map(({ spot }) => spot),
    paint(pen, hovered) {
      for (const { label, isOn, swatch, area, spot } of placed) {
        const isHovered = hovered === label;
        const [off, on] = isHovered ? [HOVERED, "#8592ff"] : [RAISED, ACCENT];
        plate(pen, area, 12, isOn ? on : off);
        Object.assign(pen, { font: font(), fillStyle: INK, textAlign: "center" });
        if (swatch) plate(pen, area.clone().expandByScalar(-6), 7, swatch);
        else pen.fillText(clip(label, font(), each - GAP), spot.middle.x, spot.middle.y + 1);
      }
    },
  };
}

function slider({ label, share, slide, end }: Slider, reading: string, top: number, width: number) {
  const [knob, height] = [13, LINE + 36];
  const [left, length, y] = [MARGIN + knob, width - 2 * knob, top + LINE + 18];
  const drag: Spot["drag"] = (point) => ({
    end,
    move() {
      const at = point();
      if (at) slide(MathUtils.clamp((at.x - left) / length, 0, 1));
    },
  });
  const paint: Face["paint"] = (pen, hovered) => {
    Object.assign(pen, { font: font(), fillStyle: INK, textAlign: "left" });
    pen.fillText(clip(label, font(), 0.6 * width), MARGIN, top + LINE / 2);
    Object.assign(pen, { fillStyle: MUTED, textAlign: "right" });
    pen.fillText(reading, MARGIN + width, top + LINE / 2, 0.4 * width);
    plate(pen, box(left, y - 3, length, 6), 3, HOVERED);
    plate(pen, box(left, y - 3, share * length, 6), 3, ACCENT);
    const thumb = box(left + share * length - knob, y - knob, 2 * knob, 2 * knob);
    plate(pen, thumb, knob, hovered === label ? INK : LIGHT_ACCENT);
  };
  return { height, paint, spots: [{ ...spotOver(box(MARGIN, y - 22, width, 44), label), drag }] };
}

const box = (x: number, y: number, width: number, height: number) =>
  new Box2(new Vector2(x, y), new Vector2(x + width, y + height));

function spotOver(area: Box2, name: string): Spot {
  return { name, middle: area.getCenter(new Vector2()), covers: (it) => area.containsPoint(it) };
}

function plate(pen: Pen, { min, max }: Box2, corner: number, color: string): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.roundRect(min.x, min.y, max.x - min.x, max.y - min.y, corner);
  pen.fill();
}

function measure(text: string, face: string): number {
  ruler.font = face;
  return ruler.measureText(text).width;
}

/** Breaks between words where it can, in any script, and cuts short what is too long. */
function wrap(text: string, face: string, width: number): string[] {
  const lines: string[] = [];
  let line = "";
  for (const { segment, isWordLike } of new Intl.Segmenter([], { granularity: "word" }).segment(
    text,
  )) {
    if (isWordLike && line && measure(line + segment, face) > width) {
      if (lines.length === MOST_LINES - 1) return [...lines, clip(`${line}…`, face, width)];
      lines.push(clip(line, face, width + MARGIN));
      line = "";
    }
    line += segment.replace(/\s+/, " ");
  }
  return [...lines, clip(line, face, width + MARGIN / 2)];
}

function clip(text: string, face: string, width: number): string {
  const needed = measure(text, face);
  if (needed <= width) return text;
  const letters = [...text];
  return `${letters.slice(0, Math.floor((letters.length * width) / needed) - 2).join("")}…`;
}
