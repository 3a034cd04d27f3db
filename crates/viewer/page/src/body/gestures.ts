/** The gestures, each as a stance that changes with time. */

import { MathUtils } from "three";
import type { Gesture } from "../wire";
import { FACES } from "./face";
import type { Triple } from "./skeleton";
import { type Arm, arms, bounce, HANGING, legs, type Move, sway } from "./stance";

const { smoothstep, lerp } = MathUtils;
const UP: Triple = [0, 1, 0];
const DOWN: Triple = [0, -1, 0];
const AHEAD: Triple = [0, 0, 1];
const BACK: Triple = [0, 0, -1];

export const AKIMBO: Arm = {
  at: [0.185, 0.47, 0.02],
  elbow: [1, 0, -0.3],
  fingers: [-0.6, -0.7, 0.3],
  palm: [0, -0.3, -1],
  shape: "fist",
};
/** A hand that is held out flat, with its palm up. */
export const offering = (at: Triple): Arm => ({ at, palm: UP, shape: "open" });
export const fist = (at: Triple): Arm => ({ at, palm: [-1, 0, 0.3], shape: "fist" });
const raised = (at: Triple): Arm => ({ at, elbow: [1, -1, 0], palm: AHEAD, shape: "open" });

/** The right arm takes each of these, and the left follows a beat later. */
const MACARENA: Required<Pick<Arm, "at" | "palm">>[] = [
  { at: [0.13, 0.66, 0.29], palm: DOWN },
  { at: [0.13, 0.66, 0.29], palm: UP },
  { at: [-0.03, 0.63, 0.17], palm: BACK },
  { at: [0.27, 0.83, -0.04], palm: [-1, 0, 0.2] },
  { at: [0.19, 0.46, 0.04], palm: [-1, 0, -0.4] },
];

function macarenaArm(steps: number): Arm {
  const key = (index: number) => MACARENA[index % MACARENA.length] ?? { ...HANGING, palm: BACK };
  const [from, to] = [key(Math.floor(steps) - 1), key(Math.floor(steps))];
  const share = smoothstep(steps - Math.floor(steps), 0, 0.3);
  const mix = ([a, b, c]: Triple, [x, y, z]: Triple): Triple => [
    lerp(a, x, share),
    lerp(b, y, share),
    lerp(c, z, share),
  ];
  const [x, y, z] = mix(from.palm, to.palm);
  // A palm that turns over does so by way of the inside.
  const palm: Triple = [x - Math.sin(Math.PI * share), y, z];
  return { at: mix(from.at, to.at), palm, elbow: [1, -0.3, 0], shape: "open" };
}

export const GESTURES: Record<Gesture, Move> = {
  wave: (t) => ({
    chest: [0, 0, -0.1],
    head: [0, 0, -0.14 + 0.03 * sway(t, 2.2)],
    rightArm: {
      ...raised([0.34 + 0.04 * sway(t, 2.2), 0.79, 0.08]),
      fingers: [0.3 + 0.6 * sway(t - 0.04, 2.2), 1, 0],
    },
    face: { smile: 1, mouth: 0.45, blush: 0.6, brows: 0.4 },
  }),

  greet: (t) => {
    const bow = smoothstep(t, 0.2, 0.8) - smoothstep(t, 1.4, 2.1);
    return {
      shift: [0, -0.01 * bow, -0.04 * bow],
      hips: [0.25 * bow, 0, 0],
      chest: [0.25 * bow, 0, 0],
      head: [-0.15 * bow, 0, 0.1],
      rightArm: { at: [0.06, 0.55, 0.16], elbow: [1, -0.4, 0], palm: BACK, shape: "open" },
      leftArm: { at: [0.38, 0.52, -0.06], palm: AHEAD, shape: "open" },
      rightLeg: { at: [-0.03, 0, -0.1 * bow], heel: 0.6 * bow },
      face: { ...FACES.happy, mouth: 0 },
    };
  },

  nod: (t) => ({
    chest: [0.05 + 0.05 * sway(t, 1.9), 0, 0],
    head: [0.08 + 0.24 * sway(t, 1.9), 0, 0],
    face: { smile: 0.9, cheeks: 0.5 },
  }),

  no: (t) => ({
    chest: [-0.06, 0.08 * sway(t, 1.9), 0],
    head: [0.06, 0.5 * sway(t, 1.9), 0],
    rightArm: { at: [0.02, 0.55, 0.17], elbow: [1, -0.3, 0.3], palm: BACK, shape: "fist" },
    leftArm: { at: [0.02, 0.5, 0.16], elbow: [1, -0.3, 0.3], palm: BACK, shape: "fist" },
    face: { smile: -0.6, lids: 0.35, worry: -0.5, wide: 0.7 },
  }),

  point: (t) => ({
    chest: [0.08, 0.25, 0],
    head: [-0.08, -0.4, 0],
    rightArm: {
      at: [0.35, 0.74, 0.19 - 0.03 * bounce(Math.min(t, 1), 2)],
      palm: [-1, -0.3, 0.5],
      shape: "point",
    },
    leftArm: AKIMBO,
    rightLeg: { at: [0.01, 0, 0.07] },
    shift: [0, -0.012, 0.02],
    face: { brows: 0.6, mouth: 0.35, wide: 0.7 },
  }),

  shrug: (t) => {
    const up = smoothstep(t, 0.1, 0.5) - 0.7 * smoothstep(t, 1.1, 1.5);
    return {
      shrug: 0.35 * up,
      head: [0, 0, 0.22 * up],
      ...arms({ ...offering([0.31, 0.55 + 0.05 * up, 0.11]), fingers: [1, 0.15, 0.4] }),
      face: { brows: 0.9, worry: 0.5, smile: -0.2, smirk: 0.8, lids: 0.25, wide: 0.8 },
    };
  },

  explain: (t) => {
    const hand = (s: number) => offering([0.22 + 0.08 * s, 0.56 + 0.06 * s, 0.19]);
    return {
      chest: [0.03, 0.16 * sway(t, 0.5), 0],
      head: [0.05 * sway(t, 1.5), -0.1 * sway(t, 0.5), 0.08 * sway(t, 0.5)],
      leftArm: hand(sway(t, 0.75)),
      rightArm: hand(-sway(t + 0.15, 0.75)),
      face: { brows: 0.3 + 0.3 * sway(t, 0.75), mouth: 0.15 + 0.4 * bounce(t, 4) },
    };
  },

  thinking: (t) => ({
    head: [-0.08, 0.15 + 0.08 * sway(t, 0.3), -0.16],
    rightArm: {
      at: [0.06, 0.645 + 0.006 * sway(t, 2), 0.19],
      elbow: [0.3, -1, 0.3],
      fingers: [-0.3, 1, 0.1],
      palm: BACK,
      shape: "point",
    },
    leftArm: { at: [0.02, 0.49, 0.15], elbow: [1, -0.4, 0], palm: BACK },
    rightLeg: { at: [0.01, 0, 0.04], heel: -0.3 * bounce(t, 1.5) },
    face: FACES.thoughtful,
  }),

  handRaising: (t) => ({
    shift: [0, 0.025 * bounce(t, 2), 0],
    chest: [0, 0, -0.28],
    head: [-0.1, 0, -0.12],
    shrug: 0.25,
    rightArm: { ...raised([0.3, 0.95, 0.08]), fingers: [0.3, 1, 0] },
    leftArm: { at: [0.24, 0.39, -0.06], shape: "fist" },
    ...legs({ heel: 0.35 * bounce(t, 2) }),
    face: { ...FACES.attentive, mouth: 0.5, wide: 0.5 },
  }),

  clapping: (t) => ({
    shift: [0, -0.008 * bounce(t, 3), 0],
    head: [-0.05, 0, 0.08 * sway(t, 0.75)],
    ...arms({
      at: [0.03 + 0.09 * bounce(t, 3), 0.58, 0.19],
      fingers: [0.3 * bounce(t, 3) - 0.1, 0.8, 0.6],
      palm: [-1, 0, 0],
      shape: "open",
    }),
    face: FACES.happy,
  }),

  celebrate: (t) => {
    const air = Math.max(0, -sway(t, 1));
    return {
      shift: [0, 0.24 * air - 0.07 * Math.max(0, sway(t, 1)), 0],
      chest: [-0.15 * air, 0, 0],
      head: [-0.15 * air, 0, 0],
      shrug: 0.2,
      ...arms(raised([0.36, 0.8 + 0.09 * air, 0.04])),
      ...legs({ at: [0.08 * air, 0.3 * air, -0.08 * air], heel: 0.6 * air }),
      face: FACES.excited,
      prop: "confetti",
    };
  },

  cheering: (t) => {
    const pump = (s: number) => fist([0.3 + 0.03 * s, 0.76 + 0.12 * s, 0.12]);
    return {
      shift: [0, -0.035 * bounce(t, 3), 0],
      chest: [0, 0, 0.12 * sway(t, 1.5)],
      head: [-0.12, 0, 0.06 * sway(t, 1.5)],
      leftArm: pump(sway(t, 1.5)),
      rightArm: pump(-sway(t, 1.5)),
      ...legs({ at: [0.04, 0, 0] }),
      face: { ...FACES.happy, mouth: 1, worry: -0.4 },
    };
  },

  terrified: (t) => ({
    shift: [0.005 * sway(t, 9), -0.1, -0.05],
    chest: [0.15, 0, 0],
    head: [-0.12, 0.2 * sway(t, 0.7) + 0.02 * sway(t, 11), 0],
    shrug: 0.3,
    ...arms({ at: [0.15, 0.69, 0.19], fingers: [0.25, 1, 0], palm: [-0.6, 0, -1] }),
    ...legs({ at: [0.04, 0, 0], splay: -0.45 + 0.06 * sway(t, 9) }),
    face: { eyes: 1.2, hollow: 1, worry: 1, brows: 0.8, smile: -1, mouth: 0.8 },
  }),

  coding: (t) => {
    const hand = (s: number): Arm => ({
      at: [0.085, 0.53 + 0.014 * s, 0.17],
      fingers: [-0.1, 0.25 * s, 1],
      palm: DOWN,
    });
    return {
      head: [0.16, 0.1 * sway(t, 0.4), 0],
      leftArm: hand(sway(t, 4.5)),
      rightArm: hand(-sway(t, 4.5)),
      face: { lids: 0.25, worry: -0.4, gazeY: -0.5, gazeX: 0.5 * sway(t, 0.8), smirk: 0.5 },
      prop: "laptop",
    };
  },

  enteringCode: (t) => {
    const key = 0.02 * Math.sin(2.4 * Math.floor(2.5 * t));
    return {
      head: [0.12, 0.4, 0],
      leftArm: { at: [0.24, 0.53, 0.2], fingers: [0, 0.6, 1], palm: [-1, 0.3, 0] },
      rightArm: {
        at: [-0.04 + 0.05 * bounce(t, 2.5), 0.62 + key, 0.19],
        elbow: [0.4, -0.3, 1],
        fingers: [-1, 0.1, 0.25],
        palm: DOWN,
        shape: "point",
      },
      face: { gazeX: 0.6, gazeY: -0.5, doubt: 0.7, smile: 0, wide: 0.5 },
      prop: "keypad",
    };
  },

  texting: (t) => {
    const hand = (s: number): Arm => ({
      at: [0.07, 0.56 + 0.005 * s, 0.17],
      fingers: [-0.3, 0.5 + 0.15 * s, 0.8],
      palm: [-1, 0.3, -0.2],
    });
    return {
      shift: [0.02, -0.004, 0],
      head: [0.26, 0, 0.08],
      leftArm: hand(sway(t, 4)),
      rightArm: hand(-sway(t, 4)),
      rightLeg: { at: [0.02, 0, 0.04], splay: 0.5 },
      face: { gazeY: -0.8, lids: 0.2, smile: 0.8, blush: 0.6 },
      prop: "phone",
    };
  },

  // Disco: a finger to the sky, and down across the body.
  dance: (t) => {
    const up = smoothstep(sway(t, 1), -0.7, 0.7);
    return {
      shift: [0.045 * sway(t, 1), -0.05 + 0.03 * bounce(t, 2), 0],
      hips: [0, 0, 0.16 * sway(t, 1)],
      chest: [0, 0.3 - 0.4 * up, -0.26 * sway(t, 1)],
      head: [0.15 - 0.3 * up, 0.15 - 0.35 * up, 0],
      rightArm: {
        at: [lerp(0, 0.36, up), lerp(0.47, 0.87, up), lerp(0.19, 0.08, up) + 0.4 * up * (1 - up)],
        palm: [-0.6, -0.3, 2 * up - 1],
        shape: "point",
      },
      leftArm: AKIMBO,
      leftLeg: { at: [0.04, 0, 0] },
      rightLeg: { at: [0.06, 0, 0], heel: 0.5 * up, splay: 0.5 },
      face: FACES.happy,
    };
  },

  hipHop: (t) => {
    const step = (s: number) => ({ at: [0.07, 0.09 * Math.max(0, s), 0] as const, splay: 0.55 });
    const hand = (s: number): Arm => ({
      at: [0.19 - 0.11 * s, 0.6 + 0.04 * bounce(t, 3), 0.21],
      elbow: [1, 0.4, 0],
      fingers: [-0.6, -0.7, 0.4],
      palm: BACK,
      shape: "point",
    });
    const side = sway(t, 0.75);
    return {
      shift: [-0.04 * side, -0.1 + 0.045 * bounce(t, 3), 0],
      chest: [0.14, 0.35 * side, 0.1 * side],
      head: [0.05 - 0.22 * bounce(t, 3), -0.25 * side, 0.12 * side],
      leftArm: hand(-side),
      rightArm: hand(side),
      leftLeg: step(side),
      rightLeg: step(-side),
      face: { shades: 1, smirk: 1, smile: 0.6 },
    };
  },

  macarena: (t) => ({
    shift: [0.035 * sway(t, 1), -0.025, 0],
    hips: [0, 0, 0.14 * sway(t, 1)],
    chest: [0, 0, -0.18 * sway(t, 1)],
    head: [0, 0, 0.1 * sway(t, 1)],
    rightArm: macarenaArm(t),
    leftArm: macarenaArm(t - 0.5),
    face: { smile: 1, mouth: 0.3, cheeks: 0.4, blush: 0.6 },
  }),

  twistDance: (t) => {
    const twist = sway(t, 1.8);
    const hand = (s: number) => fist([0.27, 0.56, 0.12 + 0.08 * s]);
    return {
      shift: [0, -0.075 + 0.05 * Math.cos(2 * t), -0.02],
      hips: [0.1, 0.6 * twist, 0],
      chest: [0.05, -1.05 * twist, 0],
      head: [-0.15, 0.4 * twist, 0],
      leftArm: hand(twist),
      rightArm: hand(-twist),
      leftLeg: { splay: 0.7 * twist, heel: 0.25 },
      rightLeg: { at: [0, 0, 0.05], splay: -0.7 * twist, heel: 0.35 },
      face: { smile: 1, mouth: 0.6, brows: 0.7, blush: 0.5 },
    };
  },

  twerking: (t) => {
    const shake = sway(t, 4);
    return {
      shift: [-0.05, -0.1 + 0.016 * shake, 0.03],
      hips: [0.75 + 0.22 * shake, 1.75, 0],
      chest: [-0.15 - 0.24 * shake, -0.35, 0],
      head: [-0.2, -1, 0.4],
      ...arms({ at: [0.16, 0.44, 0.16], elbow: [1, 0.3, -0.3], palm: [-0.3, -0.5, -1] }),
      leftLeg: { at: [-0.09, 0, -0.13], splay: 2.2 },
      rightLeg: { at: [-0.09, 0, 0.14], splay: -1.3 },
      face: { cheeks: 1, smirk: 1, smile: 0.9, blush: 1 },
    };
  },

  breakdancing: (t) => ({
    headstand: true,
    hips: [0, 7 * t, Math.PI + 0.06 * sway(t, 1.1)],
    ...arms({ at: [0.42, 0.76, 0], palm: UP, shape: "open" }),
    leftLeg: { at: [0.22, 0.1, 0.13 * sway(t, 1)], heel: 0.5 },
    rightLeg: { at: [0.22, 0.1, -0.13 * sway(t, 1)], heel: 0.5 },
    face: { ...FACES.happy, mouth: 0.9 },
  }),

  drunkWalk: (t) => {
    const [x, z] = [0.2 * sway(t, 1 / 3), 0.09 * sway(t, 0.5)];
    const lurch = sway(t + 0.5, 1 / 3);
    const step = (sign: number) => {
      const lift = Math.max(0, sign * sway(t, 1.1));
      return { at: [sign * x + 0.03 - 0.07 * lift, 0.08 * lift, z + 0.06 * lift] as const };
    };
    return {
      shift: [x, -0.035, z],
      hips: [0, 0.3 * sway(t, 0.4), -0.16 * lurch],
      chest: [0.12 * sway(t, 0.7), 0, -0.22 * lurch],
      head: [0.12 * sway(t, 0.9), 0, 0.3 * sway(t, 0.6)],
      leftArm: { at: [0.38, 0.56 + 0.14 * lurch, 0.06], palm: DOWN },
      rightArm: { at: [0.36, 0.54 - 0.14 * lurch, 0.08], palm: DOWN },
      leftLeg: step(1),
      rightLeg: step(-1),
      face: { dizzy: 1, blush: 1, smirk: -1, smile: 0.5, mouth: 0.2, worry: 0.5 },
    };
  },
};
