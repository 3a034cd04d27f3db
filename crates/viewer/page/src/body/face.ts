/** A face as numbers that can be blended, and the face of each emotion. */

import type { Emotion } from "../wire";

/** Most run from 0, or from -1, to 1. */
export const NEUTRAL = {
  /** How open the eyes are, and how large. */
  open: 1,
  eyes: 1,
  /** How far the upper lids droop, and the cheeks push the lower ones up. */
  lids: 0,
  cheeks: 0,
  /** Where the eyes look: to its left, and up. */
  gazeX: 0,
  gazeY: 0,
  /** How high the brows are, how high their inner ends, and how much higher one than the other. */
  brows: 0,
  worry: 0,
  doubt: 0,
  /** How the mouth curves, how open and how wide it is, and how lopsided. */
  smile: 0.65,
  mouth: 0,
  wide: 1,
  smirk: 0,
  blush: 0.55,
  /** Above a half, each replaces the eyes. */
  stars: 0,
  dizzy: 0,
  hollow: 0,
  shades: 0,
  /** How bright it all is, and how red. */
  glow: 1,
  alarm: 0,
};

export type Face = typeof NEUTRAL;

const FEATURES = Object.keys(NEUTRAL) as (keyof Face)[];

export const FACES: Record<Emotion, Partial<Face>> = {
  attentive: { eyes: 1.22, brows: 0.8, smile: 0.25, wide: 0.6 },
  calm: { open: 0, smile: 0.7, wide: 0.85, brows: -0.1, worry: 0.2, blush: 0.5 },
  concerned: { worry: 1, lids: 0.2, smile: -0.8, wide: 0.8, blush: 0, brows: 0.2 },
  curious: { eyes: 1.08, doubt: 1, brows: 0.4, smile: 0, mouth: 0.55, wide: 0.35 },
  excited: { stars: 1, eyes: 1.2, brows: 1, smile: 1, mouth: 1, wide: 1.25, blush: 1 },
  happy: { cheeks: 1, smile: 1, mouth: 0.55, wide: 1.2, blush: 1, brows: 0.4 },
  thoughtful: { gazeX: 0.9, gazeY: 1, lids: 0.08, doubt: -0.6, smile: -0.1, smirk: 1, wide: 0.6 },
};

/** A face that is `share` of the way to another. It arrives once it is too near to tell. */
export function blend(from: Face, to: Partial<Face>, share: number): Face {
  const face = { ...from };
  for (const feature of FEATURES) {
    const goal = to[feature] ?? from[feature];
    const gap = (from[feature] - goal) * (1 - share);
    face[feature] = Math.abs(gap) < 0.01 ? goal : goal + gap;
  }
  return face;
}

export const alike = (a: Face, b: Face) => FEATURES.every((feature) => a[feature] === b[feature]);
