/** Small things that the body holds during a gesture or at work. */

import { type BufferGeometry, Mesh, type Object3D, TorusGeometry, Vector3 } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { AMBER, CORAL, CREAM, dye, glaze, NAVY, PERIWINKLE, pebble, rod, SKY } from "./clay";
import type { Rig } from "./rig";
import type { Joint, Triple } from "./skeleton";

const STEEL = "#8f98b8";
const BOTH: Joint[] = ["leftHand", "rightHand"];

const slab = (color: string, radii: Triple, at: Triple, glow?: number) =>
  dye(pebble(radii, at, 9), color, glow);
const times = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));

/** Each is placed midway between the joints that hold it, and faces as the body does. */
const PROPS = {
  laptop: {
    joints: BOTH,
    shapes: () => [
      slab(STEEL, [0.15, 0.007, 0.09], [0, -0.05, 0.09]),
      slab(NAVY, [0.13, 0.003, 0.05], [0, -0.042, 0.1]),
      ...[
        slab(STEEL, [0.15, 0.09, 0.006], [0, 0.09, 0]),
        slab(SKY, [0.135, 0.076, 0.002], [0, 0.09, -0.006], 0.9),
        dye(pebble([0.022, 0.022, 0.004], [0, 0.095, 0.006]), AMBER, 0.9),
      ].map((it) => it.rotateX(0.35).translate(0, -0.05, 0.178)),
    ],
  },
  phone: {
    joints: BOTH,
    shapes: () =>
      [
        slab(NAVY, [0.045, 0.078, 0.007], [0, 0, 0]),
        slab(SKY, [0.039, 0.07, 0.002], [0, 0, -0.007], 0.9),
        dye(pebble([0.009, 0.009, 0.004], [0.025, 0.058, 0.007]), SKY, 0.9),
      ].map((it) => it.rotateX(0.6).translate(0, 0.08, 0.08)),
  },
  keypad: {
    joints: ["leftHand"],
    shapes: () =>
      [
        slab(NAVY, [0.068, 0.095, 0.01], [0, 0, 0]),
        slab("#4dff9d", [0.05, 0.012, 0.003], [0, 0.066, 0.01], 0.9),
        ...times(9, (key) => {
          const at: Triple = [0.036 * ((key % 3) - 1), 0.022 - 0.04 * Math.floor(key / 3), 0.01];
          return slab(key === 8 ? AMBER : CREAM, [0.013, 0.014, 0.005], at, 0.4);
        }),
      ].map((it) => it.rotateY(-0.85).translate(-0.035, 0.11, 0.03)),
  },
  clipboard: {
    joints: ["leftHand"],
    shapes: () =>
      [
        slab(AMBER, [0.08, 0.105, 0.005], [0, 0, 0]),
        slab(CREAM, [0.068, 0.088, 0.002], [0, -0.005, -0.006], 0.3),
        slab(NAVY, [0.03, 0.013, 0.011], [0, 0.098, 0]),
        ...times(4, (row) => slab(PERIWINKLE, [0.048, 0.004, 0.002], [0, 0.05 - row / 28, -0.008])),
      ].map((it) => it.rotateX(0.75).rotateY(0.4).translate(-0.02, 0.07, 0.1)),
  },
  spanner: {
    joints: ["rightHand"],
    shapes: () =>
      [
        dye(rod([0, -0.06, 0], [0, 0.12, 0], 0.015), AMBER),
        dye(new TorusGeometry(0.034, 0.016, 8, 16, 4.4).rotateZ(2.5).translate(0, 0.16, 0), STEEL),
      ].map((it) => it.rotateZ(0.45).translate(0.005, 0.03, 0.05)),
  },
  confetti: {
    joints: ["head"],
    shapes: () =>
      times(28, (index) => {
        const [angle, far] = [index * 2.4, 0.36 + 0.24 * ((index * 0.37) % 1)];
        const color = [AMBER, CORAL, SKY, PERIWINKLE][index % 4] ?? AMBER;
        return slab(color, [0.017, 0.009, 0.002], [0, 0, 0], 0.6)
          .rotateZ(index)
          .rotateY(index / 2)
          .translate(
            far * Math.cos(angle),
            0.6 * ((index * 0.61) % 1) - 0.15,
            far * Math.sin(angle),
          );
      }),
  },
} satisfies Record<string, { joints: Joint[]; shapes(): BufferGeometry[] }>;

export type Prop = keyof typeof PROPS;

export class Props {
  readonly mesh = Object.assign(new Mesh(undefined, glaze()), { name: "prop", castShadow: true });
  #held?: Prop;

  /** Shows a prop or none, on a rig within `space`, grown to a share of its size. */
  hold(prop: Prop | undefined, rig: Rig | undefined, space: Object3D, grown: number): void {
    const { mesh } = this;
    mesh.visible = Boolean(prop && rig);
    if (!prop || !rig) return;
    const { joints, shapes } = PROPS[prop];
    if (prop !== this.#held) {
      mesh.geometry.dispose();
      mesh.geometry = mergeGeometries(shapes());
      mesh.scale.setScalar(0);
      this.#held = prop;
    }
    const sum = new Vector3();
    for (const joint of joints) sum.add(rig.node(joint)?.getWorldPosition(new Vector3()) ?? sum);
    mesh.position.copy(space.worldToLocal(sum.divideScalar(joints.length)));
    // A taller body has longer legs, more than it has larger hands.
    mesh.scale.setScalar(Math.max(mesh.scale.x, grown * rig.size ** 0.6));
  }
}
