/** The built-in body: a small robot with a scarf, in one skinned mesh and a visor. */

import {
  Bone,
  type BufferGeometry,
  CanvasTexture,
  CatmullRomCurve3,
  Group,
  MathUtils,
  Mesh,
  MeshStandardMaterial,
  Quaternion,
  RingGeometry,
  Skeleton,
  SkinnedMesh,
  SRGBColorSpace,
  TorusGeometry,
  TubeGeometry,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { context } from "../scene/picture";
import type { Avatar } from "./avatar";
import { AMBER, CORAL, CREAM, dye, fill, glaze, NAVY, PERIWINKLE, pebble, rod, SKY } from "./clay";
import { alike, type Face } from "./face";
import { Rig } from "./rig";
import { JOINTS, type Joint, SIDES, type Triple } from "./skeleton";
import { paintFace, VISOR_PIXELS } from "./visor";

const HEAD = { radii: [0.225, 0.185, 0.19], y: 0.93, squareness: 2.6 } as const;
const CROWN = HEAD.y + HEAD.radii[1];
const VISOR = { across: 0.178, up: 0.127, y: 0.918, squareness: 3 };

type Part = Joint | "antenna";

export function buildCharacter(): Avatar {
  const root = new Group();
  const bones = new Map<Part, Bone>();
  const grow = (name: Part, parent: Part | undefined, at: Vector3) => {
    const bone = Object.assign(new Bone(), { name });
    bone.position.copy(at);
    ((parent && bones.get(parent)) ?? root).attach(bone);
    bones.set(name, bone);
    return bone;
  };
  for (const [joint, { parent, at }] of JOINTS) grow(joint, parent, at);
  const antenna = grow("antenna", "head", new Vector3(0, CROWN - 0.005, 0));

  const skin = new SkinnedMesh(sculpt([...bones.keys()]), glaze());
  root.add(Object.assign(skin, { castShadow: true, frustumCulled: false }));
  root.updateMatrixWorld();
  skin.bind(new Skeleton([...bones.values()]));

  const pen = context(...VISOR_PIXELS);
  const light = Object.assign(new CanvasTexture(pen.canvas), { colorSpace: SRGBColorSpace });
  const glass = { color: "#141a48", roughness: 0.35, emissive: "#fff", emissiveIntensity: 1.6 };
  const visor = new Mesh(visorShape(), new MeshStandardMaterial({ ...glass, emissiveMap: light }));
  bones.get("head")?.attach(Object.assign(visor, { name: "visor" }));

  const wobble = spring(antenna);
  let shown: Face | undefined;
  return {
    root,
    height: CROWN,
    head: bones.get("head"),
    rig: new Rig(root, (joint) => bones.get(joint), CROWN),
    express(face, _, seconds) {
      const changed = !shown || !alike(shown, face);
      shown = face;
      if (changed) {
        paintFace(pen, face);
        light.needsUpdate = true;
      }
      return wobble(seconds) || changed;
    },
  };
}

function sculpt(parts: Part[]): BufferGeometry {
  const shapes: BufferGeometry[] = [];
  const add = (part: Part, color: string, shape: BufferGeometry, glow?: number) => {
    fill(shape, "skinIndex", [parts.indexOf(part), 0, 0, 0]);
    shapes.push(fill(dye(shape, color, glow), "skinWeight", [1, 0, 0, 0]));
  };
  const ring = (radius: number, thickness: number) => new TorusGeometry(radius, thickness, 10, 28);
  const rim = Array.from({ length: 48 }, (_, index) => onVisor((index * Math.PI) / 24, 1));

  add("head", CREAM, pebble(HEAD.radii, [0, HEAD.y, 0], HEAD.squareness));
  add("head", PERIWINKLE, new TubeGeometry(new CatmullRomCurve3(rim, true), 64, 0.008, 8, true));
  add("head", PERIWINKLE, pebble([0.036, 0.014, 0.036], [0, CROWN, 0]));
  add("antenna", NAVY, rod([0, CROWN, 0], [0, CROWN + 0.06, 0], 0.006));
  add("antenna", AMBER, pebble([0.026, 0.026, 0.026], [0, CROWN + 0.075, 0]), 0.9);

  add("chest", CREAM, pebble([0.142, 0.145, 0.118], [0, 0.585, 0], 2.4));
  add("hips", PERIWINKLE, pebble([0.132, 0.095, 0.108], [0, 0.44, 0], 2.4));
  add("chest", PERIWINKLE, ring(0.031, 0.007).translate(0, 0.575, 0.116));
  add("chest", SKY, pebble([0.028, 0.028, 0.01], [0, 0.575, 0.116]), 1);
  add("chest", PERIWINKLE, pebble([0.085, 0.085, 0.04], [0, 0.58, -0.12], 3.5));
  add("chest", AMBER, rod([-0.035, 0.6, -0.158], [0.035, 0.6, -0.158], 0.008), 0.6);
  add("neck", NAVY, rod([0, 0.7, 0], [0, 0.78, 0], 0.05));
  add(
    "chest",
    CORAL,
    ring(0.082, 0.031)
      .rotateX(Math.PI / 2 + 0.12)
      .translate(0, 0.718, 0.004),
  );
  add("chest", CORAL, pebble([0.028, 0.026, 0.024], [0.062, 0.695, 0.098]));
  for (const [length, angle] of [
    [0.052, 0.1],
    [0.042, 0.75],
  ] as const) {
    const tail = pebble([0.022, length, 0.011], [0, -length, 0], 2.6).rotateZ(angle);
    add("chest", CORAL, tail.rotateX(-0.16).translate(0.064, 0.695, 0.104));
  }

  for (const [side, sign] of SIDES) {
    /** A point near a joint, with x outwards. */
    const near = (joint: Joint, x = 0, y = 0, z = 0): Triple =>
      new Vector3(sign * x, y, z).add(JOINTS.get(joint)?.at ?? new Vector3()).toArray();
    const link = (from: Joint, to: Joint, color: string, radius: number) =>
      add(from, color, rod(near(from), near(to), radius));

    add("head", PERIWINKLE, pebble([0.03, 0.068, 0.068], [sign * 0.222, 0.92, 0], 2.5));
    add("head", SKY, pebble([0.008, 0.032, 0.032], [sign * 0.25, 0.92, 0]), 0.8);

    const [arm, forearm, hand] = [`${side}UpperArm`, `${side}LowerArm`, `${side}Hand`] as const;
    add(arm, PERIWINKLE, pebble([0.052, 0.046, 0.046], near(arm, 0.008)));
    link(arm, forearm, NAVY, 0.03);
    link(forearm, hand, NAVY, 0.024);
    add(forearm, CREAM, pebble([0.066, 0.04, 0.04], near(forearm, 0.078), 2.7));
    add(hand, PERIWINKLE, pebble([0.04, 0.025, 0.043], near(hand, 0.04), 2.4));
    const thumb = `${side}ThumbProximal` as const;
    add(thumb, PERIWINKLE, rod(near(thumb), near(thumb, 0.018, 0, 0.032), 0.0155));
    for (const finger of ["Index", "Middle", "Ring"] as const) {
      const tip = `${side}${finger}Intermediate` as const;
      link(`${side}${finger}Proximal`, tip, PERIWINKLE, 0.0145);
      add(tip, PERIWINKLE, rod(near(tip), near(tip, finger === "Ring" ? 0.012 : 0.02), 0.0145));
    }

    const [thigh, shin, foot] = [`${side}UpperLeg`, `${side}LowerLeg`, `${side}Foot`] as const;
    add(thigh, PERIWINKLE, pebble([0.056, 0.07, 0.058], near(thigh, 0, -0.03), 2.5));
    link(thigh, shin, NAVY, 0.035);
    link(shin, foot, NAVY, 0.033);
    add(shin, CREAM, pebble([0.051, 0.07, 0.052], near(shin, 0, -0.09), 2.6));
    add(foot, PERIWINKLE, pebble([0.058, 0.046, 0.088], near(foot, 0, -0.018, 0.026), 2.5));
    add(foot, CREAM, pebble([0.061, 0.016, 0.092], near(foot, 0, -0.054, 0.026), 3));
  }
  return mergeGeometries(shapes);
}

/** A point just off the head, at an angle round the visor and a share of the way to its rim. */
function onVisor(angle: number, share: number): Vector3 {
  const raise = (it: number) => Math.sign(it) * Math.abs(it) ** (2 / VISOR.squareness);
  const x = share * VISOR.across * raise(Math.cos(angle));
  const y = share * VISOR.up * raise(Math.sin(angle)) + VISOR.y;
  const [[a, b, c], n] = [HEAD.radii, HEAD.squareness];
  const depth = (1 - Math.abs(x / a) ** n - Math.abs((y - HEAD.y) / b) ** n) ** (1 / n);
  return new Vector3(x, y, c * depth + 0.002);
}

function visorShape(): BufferGeometry {
  const shape = new RingGeometry(0.001, 1, 48, 10);
  const [position, uv] = [shape.getAttribute("position"), shape.getAttribute("uv")];
  for (let index = 0; index < position.count; index++) {
    const [across, up] = [position.getX(index), position.getY(index)];
    const { x, y, z } = onVisor(Math.atan2(up, across), Math.hypot(across, up));
    position.setXYZ(index, x, y, z);
    uv.setXY(index, 0.5 + x / VISOR.across / 2, 0.5 + (y - VISOR.y) / VISOR.up / 2);
  }
  shape.computeVertexNormals();
  return shape;
}

/** Has the antenna trail behind the head. The step says whether it is still swinging. */
function spring(antenna: Bone): (seconds: number) => boolean {
  const [tip, speed] = [new Vector3(), new Vector3()];
  return (seconds) => {
    const turn = antenna.parent?.getWorldQuaternion(new Quaternion()) ?? new Quaternion();
    const rest = antenna.getWorldPosition(new Vector3());
    for (let left = seconds; left > 0; left -= 0.01) {
      const [step, pull] = [Math.min(left, 0.01), rest.clone().sub(tip).clampLength(0, 0.1)];
      tip.subVectors(rest, pull);
      speed.addScaledVector(pull, 300 * step).multiplyScalar(1 - 12 * step);
      tip.addScaledVector(speed, step);
    }
    const lag = tip.clone().sub(rest).applyQuaternion(turn.clone().invert());
    antenna.rotation.set(9 * lag.z, 0, -9 * lag.x);
    // It draws in when the body stands on its head.
    const upright = new Vector3(0, 1, 0).applyQuaternion(turn).y;
    antenna.scale.setScalar(MathUtils.clamp(1.6 + 2 * upright, 0.01, 1));
    return lag.length() > 0.0005;
  };
}
