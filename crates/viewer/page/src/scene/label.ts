/** Words in the world. The stage lays them out; the browser draws them, as it has every script. */

import {
  CanvasTexture,
  Color,
  type ColorRepresentation,
  MathUtils,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  SRGBColorSpace,
  Vector3,
} from "three";
import type { Label as Words } from "../wire";
import { context } from "./picture";
import { Holdings, Pool } from "./pool";

const LINE_PIXELS = 96;
const MOST_PIXELS = 2048;
/** More labels than this would fill the GPU's memory, so each is then as fine as it is seen. */
const CROWD = 200;
/** The pixels that a line has on a large screen, if it is as high as it is far away. */
const FOCAL_PIXELS = 1200;
const MOST_HALVINGS = 3;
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
const blank = new MeshBasicMaterial({ visible: false });
const cards = new Pool<MeshBasicMaterial>();
const [place, scale] = [new Vector3(), new Vector3()];
let count = 0;

export class Label {
  readonly mesh: Mesh = new Mesh(plane, blank);
  /** From the card's own square to heights of a line around the label's place. */
  #card: Matrix4;
  /** The height of a line, in the thing's space. */
  #line: number;
  #painted = { linePixels: 0, held: new Holdings() };

  constructor(
    private readonly words: Words,
    holder: Holdings,
  ) {
    const { mount, card, rise } = words;
    count += 1;
    holder.add(() => {
      count -= 1;
      this.#painted.held.release();
    });
    this.mesh.matrixAutoUpdate = false;
    this.mesh.renderOrder = mount.type === "callout" ? ON_TOP : 0;
    this.#card = new Matrix4().makeScale(...card, 1).setPosition(0, rise, 0);
    if (mount.type !== "flat") {
      this.mesh.matrixWorldAutoUpdate = false;
      this.#line = mount.lineHeight;
      return;
    }
    const room = scale.setFromMatrixScale(this.mesh.matrix.fromArray(mount.matrix));
    const line = Math.min(room.x / card[0], room.y / card[1]);
    this.mesh.matrix.scale(room.set(line / room.x, line / room.y, 1)).multiply(this.#card);
    this.#line = line;
  }

  /** Paints it for a camera, and turns it that way unless it lies flat. */
  face(camera: Matrix4): void {
    const thing = this.mesh.parent?.matrix;
    if (!thing) return;
    const line = this.#line * scale.setFromMatrixScale(thing).y;
    const far = place.setFromMatrixPosition(thing).distanceTo(scale.setFromMatrixPosition(camera));
    const spare = count > CROWD ? Math.log2((LINE_PIXELS * far) / (FOCAL_PIXELS * line)) : 0;
    this.#paint(LINE_PIXELS >> MathUtils.clamp(spare, 0, MOST_HALVINGS));
    if (this.words.mount.type === "flat") return;
    this.mesh.matrixWorld
      .extractRotation(camera)
      .setPosition(place)
      .scale(scale.setScalar(line))
      .multiply(this.#card);
  }

  #paint(linePixels: number): void {
    if (linePixels === this.#painted.linePixels) return;
    const { words } = this;
    const key = JSON.stringify({ ...words, mount: words.mount.type, linePixels });
    this.#painted.held.release();
    this.#painted = { linePixels, held: new Holdings() };
    this.mesh.material = cards.take(key, this.#painted.held, (own) =>
      paint(words, linePixels, own),
    );
  }
}

function paint(words: Words, linePixels: number, own: Holdings): MeshBasicMaterial {
  const map = new CanvasTexture(draw(words, linePixels));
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

function draw(
  { lines, color, backing, text, card, margin, rise, mount }: Words,
  linePixels: number,
) {
  const [width, height] = card;
  const pixels = Math.min(linePixels, MOST_PIXELS / Math.max(width, height));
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
