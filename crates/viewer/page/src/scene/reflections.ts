/** What surfaces reflect, which the stage has already blurred for each roughness. */

import { CubeTexture, DataTexture, HalfFloatType, RGBAFormat, type Texture } from "three";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";

export async function loadReflections(url: string): Promise<Texture> {
  const { data, width } = (await new HDRLoader().loadAsync(url)).image;
  if (!(data instanceof Uint16Array)) throw new Error("The reflections cannot be read.");
  let start = 0;
  const face = (side: number) => {
    start += 4 * side * side;
    const pixels = data.subarray(start - 4 * side * side, start);
    return new DataTexture(pixels, side, side, RGBAFormat, HalfFloatType);
  };
  const level = (side: number) => new CubeTexture(Array.from({ length: 6 }, () => face(side)));
  const cube = level(width);
  const mipmaps = Array.from({ length: Math.log2(width) - 1 }, (_, it) => level(width >> (it + 1)));
  return Object.assign(cube, {
    mipmaps,
    type: HalfFloatType,
    generateMipmaps: false,
    isPMREMTexture: true,
    needsUpdate: true,
  });
}
