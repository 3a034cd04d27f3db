/** Brings one body to life, frame by frame: its place, its pose, its gaze and its face. */

import { Frustum, Group, MathUtils, Matrix4, Mesh, Sphere, Texture, Vector3 } from "three";
import type { App } from "../app";
import type { Body } from "../wire";
import type { Avatar } from "./avatar";
import { Badge } from "./badge";
import { type Act, type Complain, Director } from "./director";
import { blend, FACES, type Face, NEUTRAL } from "./face";
import { Crossfade, materialsOf, setOpacity } from "./fade";
import { Gaze } from "./gaze";
import { gait, strideAt } from "./manners";
import { Props } from "./props";
import { turnWithin } from "./rig";
import { between, bounce, rotation, type Stance, solve, sway } from "./stance";
import { Travel } from "./travel";

/** From this speed it runs, and at this one a clip of walking or running plays as authored. */
const RUNNING = 3;
const CLIP_PACE = { walk: 1.5, run: 3.5 };
const BLINK = { every: 3.7, lasts: 0.16 };
const GLANCE_SECONDS = 2.9;
/** Where it glances in turn while idle, as a way from its eyes; the rest are at the person. */
const GLANCES = [undefined, undefined, [0.5, 0.1, 1], undefined, [0, 0, 1], [-0.6, -0.1, 1]];
/** It fades between these distances from its axis, in shares of its height. */
const NEAR = [0.28, 0.5] as const;

export class Performer {
  readonly group = Object.assign(new Group(), { name: "body" });
  /** The middle of its head, in the world. */
  readonly head = new Vector3();
  #travel = new Travel();
  #gaze = new Gaze();
  #props = new Props();
  #badge = new Badge();
  #director: Director;
  #fade: Crossfade;
  #face = NEUTRAL;
  #strides = 0;
  #walked = 0;
  #opacity = 1;
  /** How far the middle of the head is above its joint. */
  #brow: number;

  constructor(
    private readonly app: App,
    private readonly avatar: Avatar,
    scale: number,
    complain: Complain,
  ) {
    const joint = avatar.head?.getWorldPosition(new Vector3()).y ?? 0.7 * avatar.height;
    this.#brow = (scale * (avatar.height - joint)) / 2;
    this.#director = new Director(app, avatar, complain);
    this.#fade = new Crossfade(avatar.root);
    this.group.add(avatar.root, this.#props.mesh, this.#badge.sprite).scale.setScalar(scale);
  }

  /** Says whether the picture changed. */
  step(body: Body, speaking: boolean, seconds: number): boolean {
    const { avatar, group } = this;
    const eye = new Vector3().setFromMatrixPosition(this.app.view.eye().matrixWorld);
    const travelled = this.#place(body, seconds);
    const sign = this.#director.sign(body);
    const act = this.#director.asked(body) ?? this.#director.standing(body, sign, speaking);
    const stance = this.#pose(act, seconds);
    this.#look(body, act, speaking, eye, seconds);
    this.#props.hold(stance.prop, avatar.rig, group, this.#fade.share);
    const moved = this.#fade.moved();

    const face = this.#express(body, stance, speaking, seconds);
    const expressed = avatar.express(face, body.feeling, seconds);
    const signed = this.#badge.show(sign);
    this.#follow(act);
    const faded = this.#giveWay(eye);
    // Out of sight, only its walking and its gestures are worth a frame, for their shadows.
    const noticed = act.asked || (group.visible && this.#isInView());
    return travelled || faded || (noticed && (moved || expressed || signed));
  }

  dispose(): void {
    this.group.removeFromParent().traverse((it) => it instanceof Mesh && it.geometry.dispose());
    for (const material of materialsOf(this.group)) {
      for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
      material.dispose();
    }
  }

  get #height(): number {
    return this.avatar.height * this.group.scale.y;
  }

  #place(body: Body, seconds: number): boolean {
    const [travel, { position, rotation }] = [this.#travel, this.group];
    travel.step(body, this.#gaze.aside, seconds);
    const changed = !position.equals(travel.position) || rotation.y !== travel.heading;
    position.copy(travel.position);
    rotation.y = travel.heading;
    return changed;
  }

  /** On foot, a gesture keeps the upper body and the walk takes the rest. */
  #pose(act: Act, seconds: number): Stance {
    const { rig, clips, root } = this.avatar;
    const { speed, moved } = this.#travel;
    let { key, clip, time } = act;
    let stance = act.move(time);
    if (speed) {
      const size = (rig?.size ?? 1) * this.group.scale.y;
      const pace = speed >= RUNNING && clips?.has("run") ? "run" : "walk";
      this.#strides += moved / size / strideAt(speed / size);
      this.#walked += moved / CLIP_PACE[pace];
      const walk = gait(this.#strides, speed / size);
      const { shift, hips, leftLeg, rightLeg } = walk;
      const upper = act.asked && !stance.headstand;
      stance = upper ? { ...stance, shift, hips, leftLeg, rightLeg } : walk;
      [key, clip, time] = [upper ? `${pace} ${key}` : pace, clips?.get(pace), this.#walked];
    }
    this.#fade.reset();
    if (clip) {
      clip.pose(time);
    } else if (rig) {
      rig.write(solve(stance));
    } else {
      // Any other creature makes what it can of the stance, with its head and as a whole.
      clips?.get("idle")?.pose(this.app.view.calm.matches ? 0 : performance.now() / 1000);
      const [x = 0, y = 0, z = 0] = stance.shift ?? [];
      root.position.set(x, Math.max(y, 0), z).multiplyScalar(this.avatar.height);
      root.rotation.set(0, stance.hips?.[1] ?? 0, (stance.chest?.[2] ?? 0) / 2);
      this.#turnHead(stance.head);
    }
    this.#fade.ease(key, seconds);
    return clip ? { face: stance.face } : stance;
  }

  #look({ look, heading, mode }: Body, act: Act, speaking: boolean, eye: Vector3, seconds: number) {
    const target = look?.at ? new Vector3().fromArray(look.at) : eye;
    // From where the head rests, so that the gaze does not chase its own effect.
    const way = target.clone().sub(this.group.position);
    way.y -= this.#height - this.#brow;
    let weight = look?.weight ?? (speaking ? 0.8 : 0);
    if (!look && act.key === "idle" && mode === "active" && act.time) {
      const glance = GLANCES[Math.floor(act.time / GLANCE_SECONDS) % GLANCES.length];
      if (glance) way.fromArray(glance).applyQuaternion(this.group.quaternion);
      const ahead = this.group.getWorldDirection(new Vector3());
      weight = way.angleTo(ahead) < 1.2 ? 0.8 : 0;
    }
    if (mode === "sleep") weight = 0;
    const gaze = this.#gaze;
    gaze.step(weight ? way : undefined, weight, heading, this.#travel.heading, seconds);
    this.#turnHead([gaze.bow, gaze.turn, 0]);
  }

  /** Turns the head further, about the body's own axes. */
  #turnHead(angles: Stance["head"]): void {
    const { head, root } = this.avatar;
    if (!head) return;
    const above = turnWithin(root, head.parent);
    head.quaternion.premultiply(between(above, rotation(angles)).multiply(above));
  }

  #express({ feeling, mode }: Body, stance: Stance, speaking: boolean, seconds: number): Face {
    let goal = { ...NEUTRAL, ...(mode === "ambient" && { lids: 0.3, glow: 0.75 }), ...stance.face };
    if (feeling && mode !== "sleep") {
      // A feeling of middling strength is already plain to see.
      const strength = 1 - (1 - feeling.intensity) ** 2;
      goal = blend(goal, { ...NEUTRAL, ...FACES[feeling.emotion] }, strength);
    }
    this.#face = blend(this.#face, goal, 1 - Math.exp(-14 * seconds));
    const [face, time] = [{ ...this.#face }, performance.now() / 1000];
    face.gazeX = MathUtils.clamp(face.gazeX + this.#gaze.x, -1, 1);
    face.gazeY = MathUtils.clamp(face.gazeY + this.#gaze.y, -1, 1);
    const blink = (time + 0.8 * sway(time, 0.09)) % BLINK.every;
    if (blink < BLINK.lasts && !this.app.view.calm.matches) {
      face.open *= 1 - bounce(blink, 1 / BLINK.lasts);
    }
    if (speaking) {
      face.mouth = bounce(time, 4.3) * (0.55 + 0.25 * sway(time, 1.3));
      face.wide *= 0.85 + 0.15 * sway(time, 2.9);
    }
    return face;
  }

  /** Keeps `head` and the badge with the head. */
  #follow({ time }: Act): void {
    const { head, height } = this.avatar;
    if (head) head.getWorldPosition(this.head);
    else this.head.copy(this.group.position).y += 0.7 * this.#height;
    this.head.y += this.#brow;
    const { sprite } = this.#badge;
    sprite.scale.setScalar(0.17 * height);
    sprite.position.copy(this.group.worldToLocal(this.head.clone()));
    sprite.position.y += height * (0.1 + 0.008 * sway(time, 0.5));
  }

  /** Fades as the person's eye comes near, so that it never fills the view from inside. */
  #giveWay(eye: Vector3): boolean {
    const [height, nearest] = [this.#height, this.group.position.clone()];
    nearest.y = MathUtils.clamp(eye.y, nearest.y, nearest.y + height - this.#brow);
    const opacity = MathUtils.smoothstep(eye.distanceTo(nearest) / height, ...NEAR);
    if (opacity === this.#opacity) return false;
    this.#opacity = opacity;
    setOpacity(this.group, opacity);
    return true;
  }

  #isInView(): boolean {
    const { matrixWorld, projectionMatrix } = this.app.view.eye();
    const sight = new Matrix4().copy(matrixWorld).invert().premultiply(projectionMatrix);
    const around = new Sphere(this.group.position, 2 * this.#height);
    return new Frustum().setFromProjectionMatrix(sight).intersectsSphere(around);
  }
}
