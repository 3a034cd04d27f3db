/** Draws all the parts that share a mesh and a material at once, whatever their colours. */

import {
  type BufferGeometry,
  type Color,
  DynamicDrawUsage,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  Matrix4,
} from "three";
import { type Holdings, Pool } from "./pool";

/** See-through parts are drawn one by one and back to front, until there are this many. */
const SORTED = 128;
/** Working out the bounds of a larger batch after every move costs more than drawing it. */
const CULLED = 64;
const MIRROR = new Matrix4().makeScale(-1, 1, 1);
const scratch = new Matrix4();

/** One part's place in a batch. */
export interface Instance {
  readonly batch: Batch;
  index: number;
}

export interface Kind {
  geometry: BufferGeometry;
  /** White, as each instance has its own colour. */
  material: Material;
  /** Whether its matrix turns it inside out. Only a whole batch can be drawn that way. */
  mirrored: boolean;
  seeThrough: boolean;
  castsShadow: boolean;
}

export class Batches {
  readonly group = new Group();
  #pool = new Pool<Batch>();
  #changed = new Set<Batch>();
  #sorted = 0;
  #serial = 0;

  /** The batch in which parts of this kind can be drawn, for as long as `holder` keeps it. */
  take(holder: Holdings, kind: Kind): Batch {
    const alone = kind.seeThrough && this.#sorted < SORTED;
    const key = [kind.geometry.id, kind.material.uuid, kind.mirrored, alone && ++this.#serial];
    if (alone) {
      this.#sorted += 1;
      holder.add(() => {
        this.#sorted -= 1;
      });
    }
    return this.#pool.take(key.join(), holder, (own) => {
      const batch = new Batch(kind, this.group, this.#changed);
      own.add(() => batch.dispose());
      return batch;
    });
  }

  /** Has what has moved since the last frame sent to the GPU. */
  flush(): void {
    for (const batch of this.#changed) batch.flush();
    this.#changed.clear();
  }
}

export class Batch {
  #mesh: InstancedMesh;
  #instances: Instance[] = [];

  constructor(
    private readonly kind: Kind,
    private readonly parent: Group,
    private readonly changed: Set<Batch>,
  ) {
    this.#mesh = this.#allocate(1);
  }

  add(color: Color): Instance {
    const instance = { batch: this, index: this.#instances.length };
    if (instance.index === this.#mesh.instanceMatrix.count) this.#grow();
    this.#instances.push(instance);
    this.#mesh.setColorAt(instance.index, color);
    this.changed.add(this);
    return instance;
  }

  place({ index }: Instance, matrix: Matrix4): void {
    const { mirrored } = this.kind;
    this.#mesh.setMatrixAt(index, mirrored ? scratch.multiplyMatrices(MIRROR, matrix) : matrix);
    this.changed.add(this);
  }

  /** The last instance takes its place. */
  remove(instance: Instance): void {
    const last = this.#instances.pop();
    this.changed.add(this);
    if (!last || last === instance) return;
    this.#mesh.instanceMatrix.copyAt(instance.index, this.#mesh.instanceMatrix, last.index);
    this.#mesh.instanceColor?.copyAt(instance.index, this.#mesh.instanceColor, last.index);
    last.index = instance.index;
    this.#instances[last.index] = last;
  }

  flush(): void {
    const mesh = this.#mesh;
    mesh.count = this.#instances.length;
    mesh.visible = mesh.count > 0;
    mesh.frustumCulled = mesh.count <= CULLED;
    if (mesh.frustumCulled) mesh.computeBoundingSphere();
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
  }

  dispose(): void {
    this.#mesh.removeFromParent().dispose();
  }

  #grow(): void {
    const larger = this.#allocate(4 * this.#instances.length);
    larger.instanceMatrix.set(this.#mesh.instanceMatrix.array);
    larger.instanceColor?.set(this.#mesh.instanceColor?.array ?? []);
    this.dispose();
    this.#mesh = larger;
  }

  #allocate(room: number): InstancedMesh {
    const { geometry, material, mirrored, castsShadow } = this.kind;
    const mesh = new InstancedMesh(geometry, material, room);
    mesh.instanceMatrix.setUsage(DynamicDrawUsage);
    mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(3 * room), 3);
    [mesh.visible, mesh.castShadow, mesh.receiveShadow] = [false, castsShadow, true];
    mesh.matrixAutoUpdate = false;
    if (mirrored) mesh.matrix.copy(MIRROR);
    this.parent.add(mesh);
    return mesh;
  }
}
