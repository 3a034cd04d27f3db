/** Meshes and images, each fetched once by the hash of its content. */

import { BufferAttribute, BufferGeometry } from "three";
import type { Arrays } from "../wire";
import { type Holdings, Pool } from "./pool";

/** A browser refuses requests once a few thousand wait. */
const AT_ONCE = 48;

/** A mesh's vertices, and how many of them make a point, a line or a triangle. */
export interface Form {
  geometry: BufferGeometry;
  corners: number;
}

const [forms, images] = [new Pool<Promise<Form>>(), new Pool<Promise<ImageBitmap>>()];
const waiting: (() => void)[] = [];
let running = 0;

export async function fetchBlob(hash: string): Promise<Blob> {
  if (running < AT_ONCE) running += 1;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    const response = await fetch(`/viewer/blobs/${hash}`);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await response.blob();
  } finally {
    const next = waiting.pop();
    if (next) next();
    else running -= 1;
  }
}

/** The arrays of these blobs as one geometry: a mesh, and perhaps what deforms it. */
export function form(holder: Holdings, ...hashes: string[]): Promise<Form> {
  return forms.take(hashes.join(), holder, async (own) => {
    const geometry = new BufferGeometry();
    geometry.morphTargetsRelative = true;
    own.add(() => geometry.dispose());
    const blobs = await Promise.all(hashes.map(async (it) => (await fetchBlob(it)).arrayBuffer()));
    const [corners = 3] = blobs.map((blob) => unpack(blob, geometry));
    geometry.computeBoundingBox();
    geometry.computeBoundingSphere();
    return { geometry, corners };
  });
}

export function image(holder: Holdings, hash: string): Promise<ImageBitmap> {
  return images.take(hash, holder, async (own) => {
    const raw = { colorSpaceConversion: "none", premultiplyAlpha: "none" } as const;
    const bitmap = await createImageBitmap(await fetchBlob(hash), raw);
    own.add(() => bitmap.close());
    return bitmap;
  });
}

function unpack(blob: ArrayBuffer, geometry: BufferGeometry): number {
  let offset = 4 + new DataView(blob).getUint32(0, true);
  const head: Arrays = JSON.parse(new TextDecoder().decode(blob.slice(4, offset)));
  for (const { name, width, length } of head.arrays) {
    const Numbers = name === "index" ? Uint32Array : Float32Array;
    const attribute = new BufferAttribute(new Numbers(blob, offset, length), width);
    offset += 4 * length;
    if (name === "index") geometry.setIndex(attribute);
    else if (name === "morph:position" || name === "morph:normal") {
      const morphed = name === "morph:position" ? "position" : "normal";
      geometry.morphAttributes[morphed] = [...(geometry.morphAttributes[morphed] ?? []), attribute];
    } else geometry.setAttribute(name, attribute);
  }
  return head.corners;
}
