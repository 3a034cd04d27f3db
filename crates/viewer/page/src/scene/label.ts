/** Words in the world. The stage lays them out; the browser draws them, as it has every script. */

import {
  CanvasTexture,
  Color,
  type ColorRepresentation,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  SRGBColorSpace,
  Vector3,
} from "three";
import type { Label as Words } from "../wire";
import { context } from "./picture";
import { type Holdings, Pool } from "./pool";

const LINE_PIXELS = 96;
const MOST_PIXELS = 2048;
/** The font that the stage lays words out in, and its closest kin. */
const FONTS = '"DejaVu Sans", Verdana, sans-serif';
/** These are in heights of a line. */
const FONT_SIZE = 0.79;
const BASELINE = 0.77;
const OUTLINE = 0.07;
const STROKE = 0.045;
const CORNER = 0.35;
const DOT = 0.2;
/** Callouts are drawn after all else, as they show through things. */
const ON_TOP = 10;

const plane = new PlaneGeometry();
const cards = new Pool<MeshBasicMaterial>();
const [place, scale] = [new Vector3(), new Vector3()];

export class Label {
  readonly mesh: Mesh;
  /** From the card's own square to heights of a line around the label's place. */
  #card: Matrix4;

  constructor(
    private readonly words: Words,
    holder: Holdings,
  ) {
    const { mount, card, rise } = words;
    const key = JSON.stringify({ ...words, mount: mount.type });
    this.mesh = new Mesh(
      plane,
      cards.take(key, holder, (own) => paint(words, own)),
    );
    this.mesh.matrixAutoUpdate = false;
    this.mesh.renderOrder = mount.type === "callout" ? ON_TOP : 0;
    this.#card = new Matrix4().makeScale(...card, 1).setPosition(0, rise, 0);
    if (mount.type !== "flat") {
      this.mesh.matrixWorldAutoUpdate = false;
      return;
    }
    const room = scale.setFromMatrixScale(this.mesh.matrix.fromArray(mount.matrix));
    const line = Math.min(room.x / card[0], room.y / card[1]);
    this.mesh.matrix.scale(room.set(line / room.x, line / room.y, 1)).multiply(this.#card);
  }

  /** Turns it to a camera, unless it lies flat. */
  face(camera: Matrix4): void {
    const { mount } = this.words;
    const thing = this.mesh.parent?.matrix;
    if (mount.type === "flat" || !thing) return;
    const line = mount.lineHeight * scale.setFromMatrixScale(thing).y;
    this.mesh.matrixWorld
      .extractRotation(camera)
      .setPosition(place.setFromMatrixPosition(thing))
      .scale(scale.setScalar(line))
      .multiply(this.#card);
  }
}

function paint(words: Words, own: Holdings): MeshBasicMaterial {
  const map = new CanvasTexture(draw(words));
  [map.colorSpace, map.anisotropy] = [SRGBColorSpace, 4];
  const material = new MeshBasicMaterial({
    map,
    opacity: words.opacity,
    transparent: true,
    toneMapped: false,
    depthWrite: false,
    depthTest: words.mount.type !== "callout",
  });
  own.add(() => {
    map.dispose();
    material.dispose();
  });
  return material;
}

function draw({ lines, color, backing, text, card, margin, rise, mount }: Words) {
  const [width, height] = card;
  const pixels = Math.min(LINE_PIXELS, MOST_PIXELS / Math.max(width, height));
  const pen = context(Math.ceil(width * pixels), Math.ceil(height * pixels));
  const css = (it: ColorRepresentation) => new Color(it).getStyle();
  const [ink, plate] = [css(new Color(...color)), css(new Color(...backing))];

  if (mount.type === "callout") {
    const [bottom, point] = [text[1] + 2 * margin, height / 2 + rise];
    pen.scale(pixels, pixels);
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [plate, ink, STROKE];
    pen.roundRect(1.5 * STROKE, 1.5 * STROKE, width - 3 * STROKE, bottom - 3 * STROKE, CORNER);
    pen.fill();
    pen.stroke();
    pen.fillStyle = ink;
    pen.fillRect(width / 2 - STROKE, bottom - STROKE, 2 * STROKE, point - bottom);
    pen.beginPath();
    pen.arc(width / 2, point, DOT, 0, 2 * Math.PI);
    pen.fill();
    pen.resetTransform();
  }
  pen.font = `${FONT_SIZE * pixels}px ${FONTS}`;
  [pen.textAlign, pen.textBaseline, pen.lineJoin] = ["center", "alphabetic", "round"];
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [ink, plate, 2 * OUTLINE * pixels];
  lines.forEach((line, row) => {
    const at = [
      (width / 2) * pixels,
      (margin + row + BASELINE) * pixels,
      text[0] * pixels,
    ] as const;
    if (mount.type === "floating") pen.strokeText(line, ...at);
    pen.fillText(line, ...at);
  });
  return pen.canvas;
}
