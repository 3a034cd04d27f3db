/** From the stage's paints to three.js materials. */

import {
  ClampToEdgeWrapping,
  Color,
  DoubleSide,
  FrontSide,
  LineBasicMaterial,
  type Material,
  MeshBasicMaterial,
  MeshPhysicalMaterial,
  MeshStandardMaterial,
  type MeshStandardMaterialParameters,
  MirroredRepeatWrapping,
  NearestFilter,
  NoColorSpace,
  PointsMaterial,
  RepeatWrapping,
  SRGBColorSpace,
  Texture,
  Vector2,
} from "three";
import type { Paint, Map as PaintMap, Role } from "../wire";
import { type Form, image } from "./blobs";
import { type Holdings, Pool } from "./pool";
import { adjust } from "./shading";

const POINT_PIXELS = 3;
const WRAPS = {
  clamp: ClampToEdgeWrapping,
  repeat: RepeatWrapping,
  mirror: MirroredRepeatWrapping,
};
const SLOTS = {
  color: ["map"],
  metalRough: ["metalnessMap", "roughnessMap"],
  normal: ["normalMap"],
  emissive: ["emissiveMap"],
  occlusion: ["aoMap"],
} as const satisfies Record<Role, readonly (keyof MeshStandardMaterialParameters)[]>;

const [materials, textures] = [new Pool<Promise<Material>>(), new Pool<Promise<Texture>>()];

/** Whether what lies behind shows through, so that the order of drawing matters. */
export const isSeeThrough = (paint: Paint): boolean => paint.blend || paint.transmission > 0;

/** Whether it blocks at least half of the light all over, or all of it where it is not cut out. */
export const castsShadow = ({ blend, opacity, transmission, maps }: Paint): boolean =>
  transmission <= 0.5 && (!blend || (opacity >= 0.5 && maps.every((it) => it.role !== "color")));

/** The material for `paint` on a mesh of this form. */
export function material(holder: Holdings, paint: Paint, form: Form): Promise<Material> {
  const has = (attribute: string) => form.geometry.hasAttribute(attribute);
  const key = JSON.stringify([paint, form.corners, has("normal"), has("color")]);
  return materials.take(key, holder, async (own) => {
    const maps: MeshStandardMaterialParameters = {};
    const attach = async (map: PaintMap) => {
      const loaded = await texture(own, map);
      for (const slot of SLOTS[map.role]) maps[slot] = loaded;
    };
    await Promise.all(paint.maps.map(attach));
    const made = make(paint, form, maps);
    own.add(() => made.dispose());
    return made;
  });
}

function make(paint: Paint, form: Form, maps: MeshStandardMaterialParameters): Material {
  const { geometry, corners } = form;
  const common = {
    color: new Color(...paint.color),
    opacity: paint.opacity,
    transparent: paint.blend,
    depthWrite: !paint.blend,
    alphaTest: paint.cutoff,
    side: paint.doubleSided ? DoubleSide : FrontSide,
    shadowSide: DoubleSide,
    vertexColors: geometry.hasAttribute("color"),
  };
  const unlit = { ...common, toneMapped: false };
  if (corners === 1) {
    return new PointsMaterial({ ...unlit, size: POINT_PIXELS, sizeAttenuation: false });
  }
  if (corners === 2) return new LineBasicMaterial(unlit);
  if (paint.unlit) return new MeshBasicMaterial({ ...unlit, map: maps.map ?? null });
  const lit = {
    ...common,
    ...maps,
    metalness: paint.metalness,
    roughness: paint.roughness,
    emissive: new Color(...paint.emissive),
    // Without tangents, glTF's green channel points the other way.
    normalScale: new Vector2(paint.normalScale, -paint.normalScale),
    aoMapIntensity: paint.occlusion,
    flatShading: !geometry.hasAttribute("normal"),
  };
  const { transmission } = paint;
  const made = transmission
    ? new MeshPhysicalMaterial({ ...lit, transmission })
    : new MeshStandardMaterial(lit);
  return Object.assign(made, { onBeforeCompile: adjust });
}

function texture(holder: Holdings, map: PaintMap): Promise<Texture> {
  return textures.take(JSON.stringify(map), holder, async (own) => {
    const made = new Texture(await image(own, map.image));
    made.flipY = false;
    made.channel = map.channel;
    made.colorSpace = ["color", "emissive"].includes(map.role) ? SRGBColorSpace : NoColorSpace;
    [made.wrapS, made.wrapT] = [WRAPS[map.wrap[0]], WRAPS[map.wrap[1]]];
    made.anisotropy = 4;
    made.matrixAutoUpdate = false;
    made.matrix.fromArray(map.transform);
    if (map.pixelated) made.magFilter = NearestFilter;
    made.needsUpdate = true;
    own.add(() => made.dispose());
    return made;
  });
}
