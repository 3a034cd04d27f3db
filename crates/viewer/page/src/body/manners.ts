/** How the body carries itself when it makes no gesture: at rest, at work, in a mood, on foot. */

import { MathUtils } from "three";
import type { AgentState, Emotion } from "../wire";
import { FACES } from "./face";
import { AKIMBO, fist, GESTURES, offering } from "./gestures";
import { type Arm, arms, bounce, type Leg, legs, type Move, type Stance, sway } from "./stance";

/** What the agent is busy with. */
export type Activity = Exclude<AgentState, "idle"> | "working";

/** How far the body goes while a foot is on the floor. */
const FOOTFALL = 0.27;

export const idle: Move = (t) => ({
  shift: [0.008 * sway(t, 0.11), -0.003 + 0.003 * sway(t, 0.28), 0],
  chest: [-0.02 * sway(t, 0.28), 0, 0.02 * sway(t, 0.11)],
  head: [0.02 * sway(t - 0.3, 0.28), 0, 0.05 * sway(t, 0.07)],
  shrug: 0.04 * sway(t, 0.28),
  ...arms({ at: [0.235 + 0.006 * sway(t - 0.4, 0.28), 0.39, 0.035] }),
});

export const talk: Move = (t) => ({
  ...idle(t),
  head: [0.04 * sway(t, 1.3), 0, 0.06 * sway(t, 0.35)],
  rightArm: offering([0.25 + 0.03 * sway(t, 0.45), 0.51 + 0.03 * sway(t, 0.9), 0.17]),
  face: { brows: 0.3 },
});

export const sleep: Move = (t) => ({
  shift: [0, -0.325, -0.06],
  chest: [0.14 - 0.03 * sway(t, 0.2), 0, 0],
  head: [0.2 - 0.03 * sway(t - 0.3, 0.2), 0, 0.24],
  ...arms({ at: [0.16, 0.46, 0.15], palm: [0, -1, -0.2] }),
  ...legs({ at: [0.06, -0.07, 0.26], heel: -1.15, splay: 0.35 }),
  face: { open: 0, smile: 0.1, wide: 0.35, mouth: 0.25, brows: -0.2, glow: 0.6 },
});

export const ACTIVITIES: Record<Activity, Move> = {
  thinking: GESTURES.thinking,
  working: GESTURES.coding,
  messaging: GESTURES.texting,
  tool_running: (t) => ({
    chest: [0.04, 0.1, 0],
    head: [0.12, -0.25, 0],
    rightArm: fist([0.22, 0.6 + 0.05 * sway(t, 1.6), 0.21]),
    leftArm: AKIMBO,
    face: { worry: -0.5, lids: 0.2, smirk: 0.8, gazeX: -0.6, gazeY: -0.3 },
    prop: "spanner",
  }),
  planning: (t) => ({
    head: [0.2, 0.25, -0.06],
    leftArm: offering([0.15, 0.51, 0.17]),
    rightArm: {
      at: [0.01 + 0.012 * sway(t, 3), 0.58 + 0.015 * sway(t, 0.4), 0.16],
      elbow: [1, -0.3, 0.3],
      palm: [0, -1, 0],
      shape: "point",
    },
    face: { gazeX: 0.5, gazeY: -0.7, doubt: 0.5, smile: 0.2, wide: 0.7 },
    prop: "clipboard",
  }),
  listening: (t) => ({
    chest: [0.1, 0.15, 0.1],
    head: [-0.08 + 0.04 * sway(t, 0.6), 0.15, 0.1],
    rightArm: { at: [0.31, 0.79, 0], fingers: [0, 1, 0], palm: [-0.4, 0, 1], elbow: [1, -1, 0] },
    face: { ...FACES.attentive, gazeX: -0.4 },
  }),
  error: (t) => ({
    chest: [0.08, 0, 0],
    head: [0.1, 0.1 * sway(t, 0.3), 0.14],
    rightArm: { at: [0.28, 0.83 + 0.012 * sway(t, 2.5), 0.08], elbow: [1, -0.5, 0.3] },
    ...legs({ splay: -0.25 }),
    face: { ...FACES.concerned, alarm: 1, smirk: -0.7 },
  }),
};

/** The postures that go with the faces. */
export const MOODS: Record<Emotion, Move> = {
  attentive: () => ({
    chest: [0.14, 0, 0],
    head: [-0.16, 0, 0],
    ...arms({ at: [0.185, 0.375, 0], shape: "open" }),
    ...legs({ at: [-0.015, 0, 0] }),
  }),
  calm: (t) => ({
    head: [-0.06 - 0.03 * sway(t, 0.2), 0, 0.06 * sway(t, 0.15)],
    shrug: -0.08 + 0.05 * sway(t, 0.2),
    ...arms({ at: [0.08, 0.45, 0.14], elbow: [1, 0, -0.3], palm: [0, 0.3, -1] }),
  }),
  concerned: (t) => ({
    chest: [0.1, 0, 0],
    head: [0.04, 0.08 * sway(t, 0.4), -0.1],
    shrug: 0.18,
    ...arms({ at: [0.06, 0.56 + 0.005 * sway(t, 1.5), 0.16], fingers: [-0.4, 1, 0.3] }),
    ...legs({ splay: -0.25 }),
  }),
  curious: (t) => ({
    chest: [0.16, 0, 0.1],
    head: [-0.14, 0, 0.3 + 0.04 * sway(t, 0.4)],
    ...arms({ at: [0.1, 0.46, -0.15], elbow: [1, 0, -0.3], palm: [0, 0, -1] }),
    leftLeg: { at: [0.02, 0, -0.06], heel: 0.5 },
  }),
  excited: (t) => ({
    shift: [0, 0.05 * bounce(t, 3) - 0.015, 0],
    ...arms(fist([0.21, 0.63 + 0.02 * bounce(t, 3), 0.16])),
    ...legs({ at: [0, 0.035 * bounce(t, 3), 0], heel: 0.3 * bounce(t, 3) }),
  }),
  happy: (t) => ({
    shift: [0.012 * sway(t, 0.8), -0.005, 0],
    chest: [-0.06, 0, -0.06 * sway(t, 0.8)],
    head: [-0.05, 0, -0.1 - 0.08 * sway(t, 0.8)],
    ...arms({ at: [0.31, 0.43, 0.02], fingers: [1, -0.1, 0], palm: [0, -1, 0], shape: "open" }),
  }),
  thoughtful: (t) => ({
    head: [-0.16, 0.25 + 0.05 * sway(t, 0.2), -0.1],
    rightArm: { at: [0.03, 0.52, 0.16], elbow: [1, -0.4, 0], palm: [0, 0, -1] },
    leftArm: AKIMBO,
  }),
};

/** How far the built-in body goes in two steps at this speed. */
export const strideAt = (speed: number) => 0.48 + 0.19 * speed;

/** A walk that becomes a run. A foot on the floor goes back just as fast as the body goes on. */
export function gait(strides: number, speed: number): Stance {
  const planted = FOOTFALL / strideAt(speed);
  const haste = Math.min(speed / 3.5, 1);
  const leg = (phase: number): Leg => {
    const at = (phase + planted / 2) % 1;
    if (at < planted) return { at: [-0.01, 0, FOOTFALL * (0.5 - at / planted)], splay: 0 };
    const swing = (at - planted) / (1 - planted);
    const lift = Math.sin(Math.PI * swing);
    const z = FOOTFALL * (MathUtils.smoothstep(swing, 0.1, 0.9) - 0.5);
    const heel = 1.4 * lift * (0.7 - swing);
    return { at: [-0.01, (0.04 + 0.07 * haste) * lift, z], heel, splay: 0 };
  };
  const swing = sway(strides, 1);
  const arm = (s: number): Arm => ({
    at: [0.22, 0.41 + haste * (0.07 + 0.06 * s), 0.07 + 0.12 * s],
    elbow: [0.3, -0.3, -1],
    shape: haste > 0.4 ? "fist" : "loose",
  });
  return {
    shift: [0, -0.045 + 0.04 * haste * swing ** 2, 0],
    hips: [0.16 * haste, 0.12 * swing, 0],
    chest: [0.08 * haste, -0.3 * swing, 0],
    head: [-0.2 * haste, 0.16 * swing, 0],
    leftLeg: leg(strides),
    rightLeg: leg(strides + 0.5),
    leftArm: arm(swing),
    rightArm: arm(-swing),
  };
}
