/** Reads models and animations from files, and fits an animation to a body. Loaded when needed. */

import { type AnimationClip, AnimationMixer, Group, type Object3D, PropertyBinding } from "three";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Avatar, Clip } from "./avatar";
import { type Finder, Rig } from "./rig";
import { JOINTS } from "./skeleton";

interface Source {
  scene: Object3D;
  animations: AnimationClip[];
  find: Finder;
}

export async function download(url: string): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`its address answered ${response.status}`);
  return response.arrayBuffer();
}

export function parseGltf(
  file: ArrayBuffer,
  url: string,
  loader = new GLTFLoader(),
): Promise<GLTF> {
  return loader.parseAsync(file, new URL(".", new URL(url, location.href)).href).catch((error) => {
    throw error instanceof SyntaxError ? new Error("it is not a glTF file") : error;
  });
}

/** Finds bones by Mixamo's names, with or without their prefix. */
export function mixamo(scene: Object3D): Finder {
  const named = new Map<string | undefined, Object3D>();
  scene.traverse((node) => {
    const name = node.name.toLowerCase().replace(/^mixamorig\d*[:_]?/, "");
    if (!named.has(name)) named.set(name, node);
  });
  return (joint) => named.get(JOINTS.get(joint)?.mixamo.toLowerCase());
}

/** An animation of the very nodes under `root`. */
export function ownClip(root: Object3D, animation: AnimationClip): Clip {
  const mixer = new AnimationMixer(root);
  return {
    seconds: animation.duration,
    pose(seconds) {
      // A mixer that runs on writes only what it has changed, but others move these nodes too.
      mixer.stopAllAction().clipAction(animation).play();
      mixer.setTime(animation.duration && seconds);
    },
  };
}

/** The first animation in a file: retargeted between humanoids, or else matched by bones' names. */
export async function loadClip(url: string, isFbx: boolean, avatar: Avatar): Promise<Clip> {
  const { scene, animations, find } = await (isFbx ? readFbx(url) : readGltf(url));
  const animation = animations.find(({ tracks }) => tracks.length);
  if (!animation) throw new Error("it has no animation");
  const [from, to] = [Rig.of(new Group().add(scene), find, 0), avatar.rig];
  if (from && to) {
    const clip = ownClip(scene, animation);
    const pose = (seconds: number) => {
      clip.pose(seconds);
      to.write(from.read());
    };
    return { ...clip, pose };
  }
  animation.tracks = animation.tracks.filter(({ name }) =>
    PropertyBinding.findNode(avatar.root, PropertyBinding.parseTrackName(name).nodeName),
  );
  if (animation.tracks.length) return ownClip(avatar.root, animation);
  throw new Error(to ? "its skeleton is not Mixamo's" : "this body has none of its bones");
}

async function readFbx(url: string): Promise<Source> {
  const { FBXLoader } = await import("three/addons/loaders/FBXLoader.js");
  const scene = new FBXLoader().parse(await download(url), "");
  return { scene, animations: scene.animations, find: mixamo(scene) };
}

async function readGltf(url: string): Promise<Source> {
  const { scene, animations, parser } = await parseGltf(await download(url), url);
  const listed: Record<string, { node: number } | undefined> | undefined =
    parser.json.extensions?.VRMC_vrm_animation?.humanoid?.humanBones;
  const nodes: Object3D[] = await parser.getDependencies("node");
  const find: Finder = listed ? (joint) => nodes[listed[joint]?.node ?? -1] : mixamo(scene);
  return { scene, animations, find };
}
