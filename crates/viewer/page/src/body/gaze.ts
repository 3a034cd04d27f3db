/** Turns the eyes, the head and at last the whole body towards what it looks at. */

import { MathUtils, type Vector3 } from "three";
import { closing, wrapped } from "./travel";

const { clamp } = MathUtils;
/** How far the head turns, and bows, in radians. */
const TURN = 1;
const BOW = 0.55;

export class Gaze {
  /** Of the head. */
  turn = 0;
  bow = 0;
  /** Of the eyes, as in a face. They get there first. */
  x = 0;
  y = 0;
  /** How far the body must turn from the stage's heading for the head to reach. */
  aside = 0;

  /** `way` is from the eyes to what they look at. `drawn` is the heading that the body has now. */
  step(way: Vector3 | undefined, weight: number, heading: number, drawn: number, seconds: number) {
    let [turn, bow] = [0, 0];
    this.aside = 0;
    if (way) {
      const bearing = Math.atan2(way.x, way.z);
      const whole = weight * wrapped(bearing - heading);
      this.aside = whole - clamp(whole, -TURN, TURN);
      turn = wrapped(heading + whole - drawn);
      bow = -weight * Math.atan2(way.y, Math.hypot(way.x, way.z));
    }
    const [headTurn, headBow] = [clamp(turn, -TURN, TURN), clamp(bow, -BOW, BOW)];
    this.turn = headTurn + closing(this.turn - headTurn, 7, seconds);
    this.bow = headBow + closing(this.bow - headBow, 7, seconds);
    // In steps, so that the face is not drawn afresh for a change that nobody could see.
    const stepped = (angle: number) => Math.round(16 * clamp(2 * angle, -1, 1)) / 16;
    this.x = stepped(turn - 0.85 * this.turn);
    this.y = stepped(0.85 * this.bow - bow);
  }
}
