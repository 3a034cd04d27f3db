/** Feeds pointers from the mouse and from fingers. What no thing takes moves the camera. */

import { Quaternion, Vector2, Vector3 } from "three";
import { orbit, pan, rayAt, zoom } from "./camera";
import type { Nudger } from "./nudge";
import { clickOrDrag, type Gesture, level, Pointer, UP } from "./pointer";
import type { Reach, ThingTarget } from "./reach";

/** How far a click may slip, in radians: some four pixels for a mouse, and ten for a finger. */
const SLOP = { mouse: 0.005, finger: 0.014 };
/** Radians, for a drag as long as the view is high. */
const ORBIT_GAIN = 4.5;
/** For each pixel of a wheel. A pinch on a trackpad comes as a wheel with Ctrl, in small steps. */
const WHEEL_GAIN = { wheel: 0.0012, pinch: 0.01 };
const LINE_PIXELS = 30;

/** A button or a finger that is down. */
interface Contact {
  pointer: Pointer;
  /** In the window, in pixels. */
  at: Vector2;
  target?: ThingTarget;
}

export class Screen {
  /** What the mouse is over. */
  hovered?: ThingTarget;

  #contacts = new Map<number, Contact>();
  /** Where the mouse is, while it is over the scene. */
  #mouse?: Vector2;
  #looked = "";
  #turning = false;

  constructor(
    private readonly reach: Reach,
    private readonly nudger: Nudger,
  ) {
    const { view } = reach.app;
    const canvas = view.renderer.domElement;
    canvas.style.touchAction = "none";
    canvas.addEventListener("pointerdown", (event) => this.#down(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#up(event, true));
    canvas.addEventListener("lostpointercapture", (event) => this.#up(event, false));
    canvas.addEventListener("pointerleave", () => {
      this.#mouse = undefined;
    });
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    for (const type of ["keydown", "keyup"] as const) {
      addEventListener(type, ({ code }) => {
        if (code === "KeyR") this.#turning = type === "keydown";
      });
    }
    addEventListener("blur", () => {
      this.#turning = false;
    });
    view.onFrame(() => this.#hover(), "late");
  }

  get #view() {
    return this.reach.app.view;
  }

  #down(event: PointerEvent): void {
    const [first, second] = this.#contacts.values();
    if (second || this.#view.mode.peek() !== "desktop") return;
    this.nudger.end();
    this.#view.renderer.domElement.setPointerCapture(event.pointerId);
    const hand = first?.pointer.hand === "pointer" ? "touch" : "pointer";
    const pointer = new Pointer(hand, event.pointerType === "touch" ? SLOP.finger : SLOP.mouse);
    const contact: Contact = { pointer, at: new Vector2() };
    this.#contacts.set(event.pointerId, contact);
    this.#track(contact, event);
    if (first) {
      this.#pair(first, contact);
      return;
    }
    const target = event.button === 0 ? this.reach.target(pointer) : undefined;
    if (target && !target.isFixed) {
      contact.target = target;
      pointer.press(target);
      return;
    }
    const looking = this.#look(contact, event.button !== 0 || event.shiftKey);
    const click = () => event.button === 0 && this.reach.click(pointer, target?.thing);
    pointer.press({ press: () => clickOrDrag(pointer, click, () => looking) });
  }

  #move(event: PointerEvent): void {
    if (event.pointerType !== "touch") this.#mouse = new Vector2(event.clientX, event.clientY);
    const contact = this.#contacts.get(event.pointerId);
    if (!contact) return;
    this.#track(contact, event);
    for (const { pointer } of this.#contacts.values()) pointer.move();
  }

  #up(event: PointerEvent, meant: boolean): void {
    const contact = this.#contacts.get(event.pointerId);
    if (!contact) return;
    if (meant) this.#track(contact, event);
    // Two fingers are one gesture, which ends with either, and throws nothing.
    const isAlone = this.#contacts.size === 1;
    for (const { pointer } of this.#contacts.values()) pointer.release(meant && isAlone);
    this.#contacts.clear();
  }

  #track({ pointer, at }: Contact, { clientX, clientY, timeStamp, shiftKey }: MouseEvent): void {
    at.set(clientX, clientY);
    pointer.ray.copy(rayAt(this.#view, clientX, clientY));
    pointer.time = timeStamp;
    pointer.drags = this.#turning ? "round" : shiftKey ? "up" : "along";
  }

  #wheel(event: WheelEvent): void {
    event.preventDefault();
    const { things, state } = this.reach.app;
    // With Shift, some browsers turn the wheel on its side.
    const pixels = (event.deltaY || event.deltaX) * (event.deltaMode ? LINE_PIXELS : 1);
    const factor = Math.exp(pixels * (event.ctrlKey ? WHEEL_GAIN.pinch : WHEEL_GAIN.wheel));
    const [held] = this.#contacts.values();
    const thing = things.get(state.selected.peek()) ?? this.hovered?.thing;
    if (held?.target) {
      held.pointer.asked.reach /= factor;
      held.pointer.move();
    } else if (!event.altKey) {
      zoom(this.#view, factor, rayAt(this.#view, event.clientX, event.clientY));
    } else if (thing) this.nudger.resize(thing, 1 / factor);
  }

  #look({ at }: Contact, pans: boolean): Gesture {
    const [view, last] = [this.#view, at.clone()];
    return {
      move() {
        const { x, y } = last.sub(at).divideScalar(view.renderer.domElement.clientHeight);
        if (pans) pan(view, x, -y);
        else orbit(view, ORBIT_GAIN * x, -ORBIT_GAIN * y);
        last.copy(at);
      },
    };
  }

  /** A second finger joins the first on a thing that is held or selected, or else on the view. */
  #pair(first: Contact, second: Contact): void {
    const { app, holding } = this.reach;
    const { target, pointer } = first;
    const lineage = target?.cursor === "grab" ? [...target.thing.lineage()] : [];
    const held = holding.of(pointer.hand);
    const thing = held ?? lineage.find(({ id }) => id === app.state.selected.peek());
    if (!thing || !target) {
      pointer.release(false);
      second.pointer.press({ press: () => this.#pinchView(first.at, second.at) });
      return;
    }
    // The screen is laid on the floor, so that the fingers turn the thing without tipping it.
    const [ahead, middle] = [level(pointer.ray.direction), first.at.clone().lerp(second.at, 0.5)];
    const right = ahead.clone().cross(UP);
    const box = thing.bounds();
    const foot = box.getCenter(new Vector3()).setY(box.min.y);
    const metres = foot.distanceTo(pointer.ray.origin) / app.view.renderer.domElement.clientHeight;
    for (const { pointer, at } of [first, second]) {
      const carrier = () => {
        const { x, y } = at.clone().sub(middle).multiplyScalar(metres);
        const position = foot.clone().addScaledVector(right, x).addScaledVector(ahead, -y);
        return { position, rotation: new Quaternion() };
      };
      pointer.press({ press: () => this.reach.hold(pointer, carrier, thing) });
    }
  }

  #pinchView(a: Vector2, b: Vector2): Gesture {
    const view = this.#view;
    const span = () => ({ middle: a.clone().lerp(b, 0.5), length: Math.max(a.distanceTo(b), 1) });
    let last = span();
    return {
      move() {
        const now = span();
        const { x, y } = last.middle
          .sub(now.middle)
          .divideScalar(view.renderer.domElement.clientHeight);
        pan(view, x, -y);
        zoom(view, last.length / now.length, rayAt(view, now.middle.x, now.middle.y));
        last = now;
      },
    };
  }

  /** Looks under the mouse at most once a frame, and only if it or the picture has changed. */
  #hover(): boolean {
    const [view, mouse] = [this.#view, this.#mouse];
    const [pressed] = this.#contacts.values();
    const looked = [mouse?.x, mouse?.y, view.frames, this.#contacts.size].join();
    if (looked === this.#looked) return false;
    this.#looked = looked;
    if (!pressed) {
      const glance = new Pointer("pointer", SLOP.mouse);
      if (mouse) glance.ray.copy(rayAt(view, mouse.x, mouse.y));
      this.hovered = mouse && this.reach.target(glance, true);
    }
    const cursor = (pressed ? pressed.target : this.hovered)?.cursor ?? "default";
    view.renderer.domElement.style.cursor = pressed && cursor === "grab" ? "grabbing" : cursor;
    return false;
  }
}
