/** A flat picture in a headset, with spots that can be pressed. */

import { computed, effect, signal } from "@preact/signals";
import {
  CanvasTexture,
  DoubleSide,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  PlaneGeometry,
  Raycaster,
  SRGBColorSpace,
  Vector2,
  Vector3,
} from "three";
import { onRod } from "../hands/carry";
import { FLAT } from "../hands/marks";
import type { Gesture, Pointer, Target } from "../hands/pointer";
import { context } from "../scene/picture";

/** A face is laid out in millimetres, and drawn with this many pixels to each. */
const SHARPNESS = 2;
const MOST_PIXELS = 2048;

/** Part of a face. Lengths are in millimetres from the face's top left. */
export interface Spot {
  name: string;
  middle: Vector2;
  covers(point: Vector2): boolean;
  /** It acts on release, as a button does, or else it follows the pointer. */
  click?(): void;
  drag?(point: () => Vector2 | undefined): Gesture;
}

export interface Face {
  size: Vector2;
  spots: Spot[];
  paint(pen: CanvasRenderingContext2D, hovered: string | undefined): void;
}

export interface BoardTarget extends Target {
  board: Board;
  spot?: Spot;
}

interface Options {
  /** Whether a pointer can carry it by any part that is no spot. */
  movable?: boolean;
  /** With one it shows through the world, over the boards of lower layers. */
  layer?: number;
}

const square = new PlaneGeometry();

export class Board {
  readonly mesh = new Mesh(square, new MeshBasicMaterial({ ...FLAT, side: DoubleSide }));
  /** The name of the spot that is pointed at. */
  readonly hovered = signal<string>();
  readonly face;
  #stop;
  #eye = new Vector3();

  /** It shows while `layOut` gives a face, and is drawn again when a signal that it reads changes. */
  constructor(
    name: string,
    parent: Object3D,
    layOut: () => Face | undefined,
    readonly options: Options = {},
  ) {
    const { layer } = options;
    Object.assign(this.mesh, { name, renderOrder: layer === undefined ? 0 : 21 + layer });
    Object.assign(this.mesh.material, { depthTest: layer === undefined, alphaTest: 0.01 });
    this.mesh.userData.board = this;
    parent.add(this.mesh);
    this.face = computed(layOut);
    this.#stop = effect(() => this.#paint(this.face.value, this.hovered.value));
  }

  /** Stands it at a point, turned to an eye, which it goes on facing whenever it is carried. */
  place(point: Vector3, eye: Vector3): void {
    this.#eye = eye;
    this.mesh.position.copy(point);
    this.mesh.lookAt(eye);
    this.mesh.updateMatrixWorld();
  }

  /** What a pointer would press on it. A board that only tells lets rays through. */
  target(pointer: Pointer): BoardTarget | undefined {
    const hit = this.#meet(pointer);
    const spot = hit && this.#spotAt(hit.onFace);
    if (!hit || !(spot || this.options.movable)) return undefined;
    const press = (): Gesture => {
      if (!spot) return this.#carry(pointer, hit.point);
      const point = () => this.#meet(pointer)?.onFace;
      const isOnIt = () => !pointer.hasStrayed || this.#spotAt(point())?.name === spot.name;
      return spot.drag?.(point) ?? { end: (meant) => meant && isOnIt() && spot.click?.() };
    };
    return { board: this, spot, point: hit.point, cursor: spot ? "pointer" : "grab", press };
  }

  dispose(): void {
    this.#stop();
    this.mesh.removeFromParent().material.map?.dispose();
    this.mesh.material.dispose();
  }

  #spotAt(point: Vector2 | undefined): Spot | undefined {
    return point && this.face.peek()?.spots.find((spot) => spot.covers(point));
  }

  #meet({ ray }: Pointer): { point: Vector3; onFace: Vector2 } | undefined {
    const face = this.face.peek();
    const [hit] = new Raycaster(ray.origin, ray.direction).intersectObject(this.mesh);
    if (!face || !hit?.uv) return undefined;
    return { point: hit.point, onFace: new Vector2(hit.uv.x, 1 - hit.uv.y).multiply(face.size) };
  }

  #carry(pointer: Pointer, point: Vector3): Gesture {
    const { mesh } = this;
    const carrier = onRod(pointer, point);
    const offset = mesh.position
      .clone()
      .sub(point)
      .applyQuaternion(mesh.quaternion.clone().invert());
    return {
      move: () => {
        this.place(carrier().position, this.#eye);
        mesh.position.add(offset.clone().applyQuaternion(mesh.quaternion));
      },
    };
  }

  #paint(face: Face | undefined, hovered: string | undefined): void {
    const { mesh } = this;
    mesh.visible = face !== undefined;
    if (!face) return;
    const { width, height } = face.size;
    const pixels = Math.min(SHARPNESS, MOST_PIXELS / Math.max(width, height));
    const pen = context(Math.ceil(width * pixels), Math.ceil(height * pixels));
    pen.scale(pixels, pixels);
    face.paint(pen, hovered);
    const map = new CanvasTexture(pen.canvas);
    [map.colorSpace, map.anisotropy] = [SRGBColorSpace, 4];
    mesh.material.map?.dispose();
    mesh.material.map = map;
    mesh.scale.set(width / 1000, height / 1000, 1);
  }
}
