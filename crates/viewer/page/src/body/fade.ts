/** Eases a model's nodes from one movement into the next, and makes a model see-through. */

import { type Material, MathUtils, Mesh, type Object3D, Sprite } from "three";

const FADE_SECONDS = 0.28;

const placing = ({ position, quaternion, scale }: Object3D) => ({
  position: position.clone(),
  quaternion: quaternion.clone(),
  scale: scale.clone(),
});

/** Each frame: `reset`, pose the nodes, `ease`, adjust them, and ask whether they have `moved`. */
export class Crossfade {
  /** How far it has got, from 0 to 1. */
  share = 1;
  #age = FADE_SECONDS;
  #key?: string;
  #nodes;

  constructor(root: Object3D) {
    const nodes: Object3D[] = [];
    root.traverse((node) => nodes.push(node));
    this.#nodes = nodes.map((node) => {
      const [rest, from, eased] = [placing(node), placing(node), placing(node)];
      return { node, rest, from, eased, drawn: placing(node) };
    });
  }

  reset(): void {
    for (const { node, rest } of this.#nodes) copy(rest, node);
  }

  /** A fade begins whenever `key` differs from the one before. */
  ease(key: string, seconds: number): void {
    if (this.#key !== undefined && key !== this.#key) {
      this.#age = 0;
      for (const { from, eased } of this.#nodes) copy(eased, from);
    }
    this.#key = key;
    this.#age += seconds;
    this.share = MathUtils.smoothstep(this.#age, 0, FADE_SECONDS);
    for (const { node, from, eased } of this.#nodes) {
      if (this.share < 1) {
        node.position.lerp(from.position, 1 - this.share);
        node.quaternion.slerp(from.quaternion, 1 - this.share);
      }
      copy(node, eased);
    }
  }

  moved(): boolean {
    let moved = false;
    for (const { node, drawn } of this.#nodes) {
      moved ||=
        node.position.distanceToSquared(drawn.position) > 1e-14 ||
        !node.quaternion.equals(drawn.quaternion) ||
        !node.scale.equals(drawn.scale);
      copy(node, drawn);
    }
    return moved;
  }
}

function copy(from: ReturnType<typeof placing>, to: ReturnType<typeof placing>): void {
  to.position.copy(from.position);
  to.quaternion.copy(from.quaternion);
  to.scale.copy(from.scale);
}

const authored = new WeakMap<Material, { opacity: number; transparent: boolean }>();

export function materialsOf(root: Object3D): Material[] {
  const materials: Material[] = [];
  root.traverse((node) => {
    if (node instanceof Mesh || node instanceof Sprite) materials.push(...[node.material].flat());
  });
  return materials;
}

export function setOpacity(root: Object3D, opacity: number): void {
  for (const material of materialsOf(root)) {
    const own = authored.get(material) ?? {
      opacity: material.opacity,
      transparent: material.transparent,
    };
    authored.set(material, own);
    const transparent = own.transparent || opacity < 1;
    if (transparent !== material.transparent) material.needsUpdate = true;
    Object.assign(material, { transparent, opacity: own.opacity * opacity, visible: opacity > 0 });
  }
}
