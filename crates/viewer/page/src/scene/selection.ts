/** Marks the corners of the thing that the person has picked out, and of one that the agent has. */

import {
  BufferGeometry,
  type ColorRepresentation,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  Vector3,
} from "three";
import type { App } from "../app";
import type { Thing } from "./thing";

const PERSON = "#aab3ff";
const AGENT = "#ffd166";
/** The share of each edge that a corner's mark covers. */
const ARM = 0.22;
const LEAST_METRES = 0.06;

export function attachSelection({ view, state, things }: App): void {
  const [picked, pointedAt] = [new Mark(), new Mark()];
  view.overlay.add(picked.lines, pointedAt.lines);
  view.onFrame(() => picked.follow(things.get(state.selected.peek()), PERSON), "late");
  view.onFrame(() => {
    const highlight = state.body.peek()?.highlight;
    return pointedAt.follow(things.get(highlight?.target), highlight?.color ?? AGENT);
  }, "late");
}

class Mark {
  #ink = new LineBasicMaterial({ depthTest: false, transparent: true, toneMapped: false });
  readonly lines = new LineSegments(corners(), this.#ink);

  constructor() {
    Object.assign(this.lines, { matrixAutoUpdate: false, visible: false, renderOrder: 20 });
  }

  /** Says whether that changed it. */
  follow(thing: Thing | undefined, color: ColorRepresentation): boolean {
    const wasVisible = this.lines.visible;
    this.lines.visible = thing !== undefined;
    if (!thing) return wasVisible;
    const box = thing.bounds(thing.matrix.clone().invert());
    const size = box.getSize(new Vector3()).multiplyScalar(1.04).addScalar(0.002);
    if (box.isEmpty()) size.setScalar(LEAST_METRES);
    const within = new Matrix4().scale(size).setPosition(box.getCenter(new Vector3()));
    const matrix = within.premultiply(thing.matrix);
    const ink = this.#ink.color.getHex();
    const hasMoved = !matrix.equals(this.lines.matrix);
    this.lines.matrix.copy(matrix);
    return this.#ink.color.set(color).getHex() !== ink || hasMoved || !wasVisible;
  }
}

function corners(): BufferGeometry {
  const points = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) => {
    const corner = new Vector3(bits & 1, (bits >> 1) & 1, bits >> 2).subScalar(0.5);
    const arm = (axis: number) =>
      corner.clone().setComponent(axis, corner.getComponent(axis) * (1 - 2 * ARM));
    return [0, 1, 2].flatMap((axis) => [corner, arm(axis)]);
  });
  return new BufferGeometry().setFromPoints(points);
}
