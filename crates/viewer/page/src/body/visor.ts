/** Draws a face in light, for the built-in body's visor. */

import { Color } from "three";
import type { Face } from "./face";

export const VISOR_PIXELS = [448, 320] as const;
const [LIGHT, ALARM] = [new Color("#55dcff"), new Color("#ff6b5a")];
const DARK = "#000";

type Pen = CanvasRenderingContext2D;

export function paintFace(pen: Pen, face: Face): void {
  const [width, height] = VISOR_PIXELS;
  const ink = LIGHT.clone()
    .lerp(ALARM, face.alarm)
    .multiplyScalar(face.glow ** 2)
    .getStyle();
  pen.resetTransform();
  pen.fillStyle = DARK;
  pen.fillRect(0, 0, width, height);
  pen.translate(width / 2 + 14 * face.gazeX, height / 2 - 9 * face.gazeY);
  Object.assign(pen, { lineCap: "round", lineJoin: "round", strokeStyle: ink, fillStyle: ink });
  const apart = (draw: () => void) => {
    pen.save();
    draw();
    pen.restore();
  };
  for (const side of [-1, 1]) {
    apart(() => eye(pen, face, side));
    apart(() => brow(pen, face, side));
    apart(() => {
      pen.fillStyle = `rgb(255 110 150 / ${face.blush * face.glow})`;
      oval(pen, side * 146, 72, 26, 13);
    });
  }
  apart(() => mouth(pen, face));
}

/** Drawn with x outwards. */
function eye(pen: Pen, face: Face, side: number): void {
  const size = 1.14 * face.eyes * (1 + 0.12 * side * face.doubt);
  pen.translate(side * 94 + 14 * face.gazeX, -10 - 10 * face.gazeY);
  pen.scale(side * size, size);
  pen.lineWidth = 15;
  if (face.shades > 0.5) {
    pen.fill(new Path2D("M-84-36H68V-18H60Q58 42 0 42T-60-18H-84Z"));
    Object.assign(pen, { strokeStyle: DARK, lineWidth: 8 });
    pen.stroke(new Path2D(`M${side * -8}-14l${side * -18} 28M${side * 16}-14l${side * -18} 28`));
  } else if (face.stars > 0.5) {
    pen.fillStyle = "#ffd65c";
    pen.fill(new Path2D("M0-54Q9-9 48 0Q9 9 0 54Q-9 9-48 0Q-9-9 0-54Z"));
  } else if (face.dizzy > 0.5) {
    pen.lineWidth = 10;
    pen.stroke(
      new Path2D("M0 0a9 9 0 0 1 18 0a19 19 0 0 1-38 0a30 30 0 0 1 60 0a40 40 0 0 1-52 38"),
    );
  } else if (face.cheeks > 0.7) {
    pen.lineWidth = 19;
    pen.stroke(new Path2D("M-36 16C-30-36 30-36 36 16"));
  } else if (face.open < 0.25) {
    pen.stroke(new Path2D("M-36 8Q0 40 36 8"));
  } else {
    openEye(pen, face, side);
  }
}

function openEye(pen: Pen, face: Face, side: number): void {
  const { open, lids, cheeks, worry, hollow } = face;
  const tall = 50 * open;
  pen.translate(0, 16 * (1 - open));
  oval(pen, 0, 0, 38, tall);
  if (hollow > 0.5) {
    pen.fillStyle = DARK;
    oval(pen, 0, 0, 27, 0.76 * tall);
    pen.fillStyle = "#fff";
    oval(pen, 0, 0, 9, 9 * open);
    return;
  }
  const [x, y] = [7 * side * face.gazeX - 2, -0.16 * tall * face.gazeY];
  pen.fillStyle = "#0b2f6b";
  oval(pen, x, y, 26, 0.7 * tall);
  pen.fillStyle = "#fff";
  oval(pen, x + side * 8, y - 0.3 * tall, 11, 12 * open);
  oval(pen, x - side * 10, y + 0.34 * tall, 5, 5 * open);
  pen.fillStyle = DARK;
  oval(pen, 0, tall + 41 - 60 * cheeks, 56, 40);
  pen.translate(0, (2 * lids - 1) * tall - 2);
  pen.rotate(0.4 * worry);
  pen.fillRect(-52, -50, 104, 50);
}

function brow(pen: Pen, face: Face, side: number): void {
  const height = 95 + 14 * face.brows + 14 * side * face.doubt - 14 * face.lids;
  pen.translate(side * 96 + 8 * face.gazeX, -height);
  pen.scale(side, 1);
  pen.rotate(0.1 + 0.4 * face.worry);
  pen.lineWidth = 10;
  pen.stroke(new Path2D("M-23 0Q0-11 23 0"));
}

function mouth(pen: Pen, { smile, mouth: open, wide, smirk }: Face): void {
  const [half, curve] = [37 * wide, 26 * smile];
  // A smile opens downwards, and any other mouth both ways.
  const upper = curve * (1 - open) - 30 * open * (1 - Math.max(smile, 0));
  const lower = curve + 38 * open;
  const [left, right, bulge] = [-half, half, half * (0.45 + 0.5 * Math.min(1, 2 * open))];
  const lips = new Path2D(
    `M${left} 0C${-bulge} ${upper} ${bulge} ${upper} ${right} 0` +
      `C${bulge} ${lower} ${-bulge} ${lower} ${left} 0Z`,
  );
  pen.translate(14 * smirk, 82 - 12 * smile);
  pen.rotate(-0.2 * smirk);
  pen.lineWidth = 11;
  pen.stroke(lips);
  pen.fill(lips);
  if (open < 0.3 || smile < 0.5) return;
  pen.clip(lips);
  pen.fillStyle = "#ff6f96";
  oval(pen, 0, 0.75 * lower, 0.6 * half, 20 * open);
}

function oval(pen: Pen, x: number, y: number, across: number, down: number): void {
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  pen.fill();
}
