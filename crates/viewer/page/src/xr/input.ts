/** Feeds a pointer from a controller, a tracked hand, or a finger on a phone. */

import { Plane, Vector3 } from "three";
import { onRod } from "../hands/carry";
import { activate } from "../hands/edits";
import { type Gesture, Pointer, UP } from "../hands/pointer";
import { isScenery, type Reach, type ThingTarget } from "../hands/reach";
import type { Hand } from "../wire";
import type { BoardTarget } from "./board";
import type { Desk } from "./desk";
import { type Joint, Limb, type Sighting } from "./limb";
import { poseOf, type Wearer } from "./wearer";

const SLOP_RADIANS = 0.04;
/** Places in the standard gamepad of WebXR, and among a hand's joints. */
const BUTTON = { use: 4, menu: 5 };
const TIP = { thumb: 4, index: 9 };
const LONG_PRESS_MS = 600;
/** A stick counts once it is pushed this far. */
const PUSHED = 0.25;
const FLICKED = 0.7;
/** In a second: metres walked, and a held thing's radians and the logarithm of its distance. */
const SPEED = { walk: 1.6, turn: 2.5, reach: 1.5 };
const SNAP_TURN = Math.PI / 6;
/** In metres: the longest jump, and the highest ground that counts as floor. */
const LONGEST_JUMP = 15;
const KERB = 0.3;

/** What there is to point at in a session. */
export interface Setting {
  reach: Reach;
  wearer: Wearer;
  desk: Desk;
}

interface Aim {
  board?: BoardTarget;
  thing?: ThingTarget;
  floor?: Sighting;
}

export class Input {
  readonly pointer: Pointer;
  /** The spot or board that it points at. */
  hovered?: BoardTarget;

  #limb: Limb;
  #joints: Joint[] = [];
  #down: boolean[] = [];
  #isFlicked = false;
  /** Which button began the press. */
  #pressedBy?: "select" | "squeeze";

  constructor(
    private readonly source: XRInputSource,
    hand: Hand,
    private readonly around: Setting,
  ) {
    this.pointer = new Pointer(hand, SLOP_RADIANS);
    this.#limb = new Limb(around.reach.app.view.overlay);
  }

  press(button: "select" | "squeeze", frame: XRFrame): void {
    const { pointer } = this;
    if (pointer.isPressed || !this.#track(frame)) return;
    [this.#pressedBy, pointer.clasps] = [button, button === "squeeze"];
    const { board, thing, floor } = this.#aim(false);
    const { desk } = this.around;
    const closesMenu = desk.menu.isOpen && board?.board !== desk.menu.board;
    const idle = { press: () => this.#onNothing(thing, floor !== undefined) };
    if (closesMenu) desk.menu.toggle();
    else pointer.press(board ?? (thing?.isFixed === false ? thing : idle));
  }

  release(button: "select" | "squeeze", frame: XRFrame): void {
    if (button === this.#pressedBy) this.pointer.release(this.#track(frame));
  }

  step(seconds: number, frame: XRFrame): void {
    const { pointer } = this;
    // A hand that is lost from sight for a moment keeps hold of what it has.
    if (!this.#track(frame)) {
      this.#limb.hide();
      return;
    }
    this.#steer(seconds);
    pointer.move();
    const held = this.around.reach.holding.of(pointer.hand);
    const { board, thing, floor } = held ? {} : this.#aim(true);
    this.hovered = board;
    if (this.source.targetRayMode === "tracked-pointer") {
      this.#limb.show(pointer, this.#joints, board ?? floor ?? thing, floor !== undefined);
    }

    const down = this.source.gamepad?.mapping
      ? this.source.gamepad.buttons.map((it) => it.pressed)
      : [];
    const wasPressed = (button: number) => down[button] && !this.#down[button];
    const { app } = this.around.reach;
    const used = held ?? thing?.thing ?? app.things.get(app.state.selected.peek());
    if (wasPressed(BUTTON.menu)) this.around.desk.menu.toggle();
    if (wasPressed(BUTTON.use) && used) activate(app, pointer.hand, used);
    this.#down = down;
  }

  dispose(): void {
    this.pointer.release(false);
    this.#limb.dispose();
  }

  /** Says whether the headset knows where it is. */
  #track(frame: XRFrame): boolean {
    const [{ source, pointer }, { space }] = [this, this.around.wearer];
    const aim = frame.getPose(source.targetRaySpace, space);
    if (!aim) return false;
    const { position, rotation } = poseOf(aim.transform);
    pointer.ray.set(position, new Vector3(0, 0, -1).applyQuaternion(rotation));
    pointer.time = performance.now();

    const seen = [...(source.hand?.values() ?? [])].map((it) => frame.getJointPose?.(it, space));
    this.#joints = seen.flatMap((it) =>
      it ? { ...poseOf(it.transform), radius: it.radius ?? 0 } : [],
    );
    const grip = source.gripSpace && frame.getPose(source.gripSpace, space);
    const [thumb, index] = [this.#joints[TIP.thumb], this.#joints[TIP.index]];
    const palm = grip ? poseOf(grip.transform) : { position, rotation };
    if (thumb && index) palm.position.lerpVectors(thumb.position, index.position, 0.5);
    pointer.palm = palm;
    return true;
  }

  #aim(glance: boolean): Aim {
    const [{ pointer }, { reach, desk }] = [this, this.around];
    const [board, thing] = [desk.target(pointer), reach.target(pointer, glance)];
    const far = ({ point }: Sighting) => point.distanceTo(pointer.ray.origin);
    const isOver = board?.board.options.layer !== undefined && !thing?.isNear;
    if (board && (!thing || isOver || far(board) < far(thing))) return { board };

    const isGround = thing?.isFixed && isScenery(thing.thing) && thing.point.y < KERB;
    if (reach.app.view.mode.peek() !== "vr" || (thing && !isGround)) return { thing };
    const point = thing?.point ?? pointer.ray.intersectPlane(new Plane(UP), new Vector3());
    const floor: Sighting | null = point && { point, cursor: "default" };
    return floor && far(floor) < LONGEST_JUMP ? { floor } : {};
  }

  /** Takes a grip within reach, or else goes to the floor, clicks, or at length opens the menu. */
  #onNothing(target: ThingTarget | undefined, isFloor: boolean): Gesture {
    const [{ pointer }, { reach, wearer, desk }] = [this, this.around];
    const [hold, began] = [reach.hold(pointer, onRod(pointer)), pointer.time];
    let isSpent = pointer.clasps;
    return {
      move() {
        hold.move?.();
        isSpent ||= reach.holding.of(pointer.hand) !== undefined;
        if (isSpent || isFloor || pointer.hasStrayed || pointer.time - began < LONG_PRESS_MS)
          return;
        isSpent = true;
        desk.menu.toggle();
      },
      end: (meant) => {
        hold.end?.(meant);
        if (isSpent || !meant) return;
        const floor = isFloor ? this.#aim(false).floor : undefined;
        if (floor) wearer.goTo(floor.point);
        else if (!pointer.hasStrayed) reach.click(pointer, target?.thing);
      },
    };
  }

  /** A stick moves what is held. Otherwise, in VR, the left one walks and the right one turns. */
  #steer(seconds: number): void {
    const [{ pointer, source }, { reach, wearer }] = [this, this.around];
    const [x = 0, y = 0] =
      source.gamepad?.axes.slice(2).map((it) => (Math.abs(it) > PUSHED ? it : 0)) ?? [];
    const wasFlicked = this.#isFlicked;
    this.#isFlicked = Math.abs(x) > (wasFlicked ? 0 : FLICKED);
    if (pointer.isPressed) {
      pointer.asked.reach *= Math.exp(-y * SPEED.reach * seconds);
      pointer.asked.turn += x * SPEED.turn * seconds;
    } else if (reach.app.view.mode.peek() !== "vr") return;
    else if (source.handedness !== "left") {
      if (this.#isFlicked && !wasFlicked) wearer.turn(-Math.sign(x) * SNAP_TURN);
    } else if (x || y) {
      wearer.goTo(wearer.before(Math.hypot(x, y) * SPEED.walk * seconds, Math.atan2(-x, -y)));
    }
  }
}
