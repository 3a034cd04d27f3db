/** A shell's own body, from a GLB or a VRM, with its animations. Loaded when needed. */

import type { VRM } from "@pixiv/three-vrm";
import { Box3, Group, Mesh, type Object3D } from "three";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Emotion, Shell } from "../wire";
import type { Avatar, Clip } from "./avatar";
import { download, loadClip, mixamo, ownClip, parseGltf } from "./clips";
import type { Complain } from "./director";
import { type Finder, Rig } from "./rig";
import { closing } from "./travel";

/** How much of each of VRM's expressions makes an emotion. */
const EXPRESSIONS: Record<Emotion, Record<string, number>> = {
  attentive: { surprised: 0.25 },
  calm: { relaxed: 1 },
  concerned: { sad: 0.9 },
  curious: { surprised: 0.6, oh: 0.3 },
  excited: { happy: 0.7, surprised: 0.6 },
  happy: { happy: 1 },
  thoughtful: { relaxed: 0.3, angry: 0.25 },
};
/** How far the eyes turn at most, in degrees, before the model's own limits. */
const EYE_REACH = 45;

export async function loadModel(url: string): Promise<Avatar> {
  const { gltf, vrm } = await read(url);
  const root = new Group().add(gltf.scene);
  root.updateMatrixWorld();
  const bounds = new Box3().setFromObject(root, true);
  if (bounds.isEmpty()) throw new Error("it has no mesh");
  // One whose origin is not at its feet would stand in the floor.
  const sunk = Math.max(-bounds.min.y, 0);
  gltf.scene.position.y += sunk;
  let head: Object3D | undefined;
  root.traverse((node) => {
    if (node instanceof Mesh) Object.assign(node, { castShadow: true, frustumCulled: false });
    else if (/head/i.test(node.name)) head ??= node;
  });
  const find: Finder = vrm ? (joint) => vrm.humanoid.getRawBoneNode(joint) : mixamo(root);
  const height = bounds.max.y + sunk;
  return {
    root,
    height,
    head: find("head") ?? head,
    rig: Rig.of(root, find, height),
    clips: new Map(gltf.animations.map((it) => [it.name.toLowerCase(), ownClip(root, it)])),
    express: vrm ? expressions(vrm) : () => false,
  };
}

/** Gives a body the clips of an animation pack. One that fails is reported and left out. */
export async function loadPack(
  avatar: Avatar,
  pack: Exclude<Shell["animationPack"], string | null | undefined>,
  complain: Complain,
): Promise<void> {
  const own = new Map(avatar.clips);
  const clips = new Map(own);
  const load = async (source: string): Promise<Clip> => {
    if (source.startsWith("/")) return loadClip(source, /\.fbx$/i.test(source), avatar);
    const clip = own.get(source.toLowerCase());
    if (clip) return clip;
    throw new Error(`the body has no clip "${source}", only: ${[...own.keys()].join(", ")}`);
  };
  await Promise.all(
    Object.entries(pack).map(([name, source = ""]) =>
      load(source).then(
        (clip) => clips.set(name.toLowerCase(), clip),
        (error) => complain(`The animation for "${name}"`, error),
      ),
    ),
  );
  avatar.clips = clips;
}

async function read(url: string): Promise<{ gltf: GLTF; vrm?: VRM }> {
  const file = await download(url);
  if (!/\.vrm$/i.test(url)) return { gltf: await parseGltf(file, url) };
  const { VRMLoaderPlugin, VRMUtils } = await import("@pixiv/three-vrm");
  const loader = new GLTFLoader().register(
    (parser) => new VRMLoaderPlugin(parser, { autoUpdateHumanBones: false }),
  );
  const gltf = await parseGltf(file, url, loader);
  const vrm: VRM | undefined = gltf.userData.vrm ?? undefined;
  if (vrm) VRMUtils.rotateVRM0(vrm);
  return { gltf, vrm };
}

function expressions(vrm: VRM): Avatar["express"] {
  const { expressionManager: manager, lookAt } = vrm;
  const names = new Set(Object.values(EXPRESSIONS).flatMap(Object.keys));
  let shown = "";
  return (face, feeling, seconds) => {
    const weights = [...names].map((name) => {
      const goal = feeling ? (EXPRESSIONS[feeling.emotion][name] ?? 0) * feeling.intensity : 0;
      const weight = goal + closing((manager?.getValue(name) ?? goal) - goal, 12, seconds);
      manager?.setValue(name, weight);
      return weight;
    });
    manager?.setValue("blink", 1 - face.open);
    manager?.setValue("aa", face.mouth);
    if (lookAt) [lookAt.yaw, lookAt.pitch] = [EYE_REACH * face.gazeX, -EYE_REACH * face.gazeY];
    // Hair and cloth fly apart over a long step.
    vrm.update(Math.min(seconds, 0.05));
    const before = shown;
    shown = [weights, face.open, face.mouth, face.gazeX, face.gazeY].join();
    return shown !== before;
  };
}
