/** All that is drawn for one thing, once its meshes and images have arrived. */

import {
  Box3,
  Color,
  Group,
  LineSegments,
  type Material,
  Matrix4,
  Mesh,
  type Object3D,
  Points,
  SkinnedMesh,
} from "three";
import type { Lamp, Look, Paint, Part } from "../wire";
import type { Batch, Batches, Instance } from "./batches";
import { type Form, form } from "./blobs";
import { Label } from "./label";
import { castsShadow, isSeeThrough, material } from "./materials";
import { Holdings } from "./pool";
import { Puppet } from "./puppet";

const scratch = new Matrix4();
const box = new Box3();

/** One mesh, as it is measured and picked. */
export interface Piece extends Form {
  /** From the mesh's space to the thing's. */
  matrix: Matrix4;
}

interface Batched extends Piece {
  batch: Batch;
  color: Color;
  instance?: Instance;
}

export class Figure {
  /** What cannot be batched: lines, points, words and whatever is animated. */
  readonly loose = new Group();
  readonly labels: Label[] = [];
  /** In the thing's own space. */
  readonly bounds = new Box3();
  readonly pieces: Piece[] = [];
  puppet?: Puppet;
  lamp?: Lamp | null;

  #batched: Batched[] = [];
  #holdings = new Holdings();

  /** Nothing shows until it is placed. */
  static async load(look: Look, batches: Batches): Promise<Figure> {
    const figure = new Figure();
    try {
      await figure.#build(look, batches);
      return figure;
    } catch (error) {
      figure.dispose();
      throw error;
    }
  }

  /** Draws it at `matrix`, or nowhere. */
  place(matrix: Matrix4 | undefined): void {
    this.loose.visible = matrix !== undefined;
    if (matrix) {
      this.loose.matrix.copy(matrix);
      if (this.loose.children.length) this.loose.updateMatrixWorld(true);
    }
    for (const part of this.#batched) {
      if (matrix) {
        part.instance ??= part.batch.add(part.color);
        part.batch.place(part.instance, scratch.multiplyMatrices(matrix, part.matrix));
      } else if (part.instance) {
        part.batch.remove(part.instance);
        part.instance = undefined;
      }
    }
  }

  dispose(): void {
    this.place(undefined);
    this.loose.removeFromParent();
    this.#holdings.release();
  }

  async #build({ parts, paints, labels, lamp, rig }: Look, batches: Batches): Promise<void> {
    const held = this.#holdings;
    this.loose.matrixAutoUpdate = false;
    const puppet = rig && Puppet.load(rig, held);
    const add = async (part: Part) => {
      const paint = paints[part.paint];
      if (!paint) return;
      const deform = part.binding?.deform;
      const shape = await form(held, part.mesh, ...(deform ? [deform] : []));
      if (puppet && part.binding) {
        const skinned = typeof part.binding.skin === "number" && shape.corners === 3;
        const object = drawable(shape, await material(held, paint, shape), paint, skinned);
        (await puppet).bind(object, part, part.binding);
      } else if (shape.corners === 3) {
        await this.#batch(part, paint, shape, batches);
      } else {
        const surface = await material(held, paint, shape);
        for (const matrix of placements(part)) {
          const object = drawable(shape, surface, paint, false);
          object.matrixAutoUpdate = false;
          object.matrix.copy(matrix);
          this.loose.add(object);
          this.pieces.push({ ...shape, matrix });
        }
      }
    };
    await Promise.all([puppet, ...parts.map(add)]);

    this.puppet = (await puppet) ?? undefined;
    if (this.puppet) {
      this.loose.add(this.puppet.root);
      this.bounds.copy(this.puppet.start());
    }
    for (const { geometry, matrix } of this.pieces) {
      if (geometry.boundingBox) {
        this.bounds.union(box.copy(geometry.boundingBox).applyMatrix4(matrix));
      }
    }
    for (const label of labels.map((words) => new Label(words, held))) {
      this.labels.push(label);
      this.loose.add(label.mesh);
    }
    this.lamp = lamp;
  }

  async #batch(part: Part, paint: Paint, shape: Form, batches: Batches): Promise<void> {
    const batch = batches.take(this.#holdings, {
      geometry: shape.geometry,
      material: await material(this.#holdings, { ...paint, color: [1, 1, 1] }, shape),
      mirrored: scratch.fromArray(part.matrix).determinant() < 0,
      seeThrough: isSeeThrough(paint),
      castsShadow: castsShadow(paint),
    });
    const color = new Color(...paint.color);
    for (const matrix of placements(part)) {
      const piece = { ...shape, matrix, batch, color };
      this.#batched.push(piece);
      this.pieces.push(piece);
    }
  }
}

function* placements({ matrix, copies }: Part): Generator<Matrix4> {
  const offsets = copies ?? [0, 0, 0];
  for (let at = 0; at < offsets.length; at += 3) {
    const [x = 0, y = 0, z = 0] = offsets.slice(at, at + 3);
    yield new Matrix4().makeTranslation(x, y, z).multiply(scratch.fromArray(matrix));
  }
}

function drawable(shape: Form, surface: Material, paint: Paint, skinned: boolean): Object3D {
  const Triangles = skinned ? SkinnedMesh : Mesh;
  if (shape.corners === 1) return new Points(shape.geometry, surface);
  if (shape.corners === 2) return new LineSegments(shape.geometry, surface);
  const mesh = new Triangles(shape.geometry, surface);
  [mesh.castShadow, mesh.receiveShadow] = [castsShadow(paint), true];
  return mesh;
}
