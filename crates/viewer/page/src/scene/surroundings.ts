/** Lights, reflections, sky and fog, as the stage describes them. */

import { computed, effect } from "@preact/signals";
import {
  AmbientLight,
  Color,
  DirectionalLight,
  Fog,
  FogExp2,
  HemisphereLight,
  LinearFilter,
  SRGBColorSpace,
  type Texture,
  TextureLoader,
  Vector3,
} from "three";
import type { App } from "../app";
import type { Fog as Haze, Sun } from "../wire";
import { Backdrop } from "./backdrop";
import { Ground } from "./ground";
import { loadReflections } from "./reflections";
import type { View } from "./view";

const SHADOW_PIXELS = 2048;
/** The least half-width, in metres, of the space in which shadows fall. */
const SHADOW_REACH = 4;

export function attachSurroundings({ view, state }: App): void {
  const { scene, renderer } = view;
  const [hemisphere, ambient] = [new HemisphereLight(), new AmbientLight()];
  const [backdrop, ground] = [new Backdrop(), new Ground()];
  const suns: DirectionalLight[] = [];
  // Drawing before the reflections have come would compile every shader twice.
  scene.visible = false;
  scene.add(hemisphere, ambient, backdrop.mesh, ground.group);
  const showsRoom = computed(
    () => view.mode.value === "ar" && (state.surroundings.value?.passthrough ?? true),
  );

  effect(() => {
    const it = state.surroundings.value;
    if (!it) return;
    it.suns.forEach((sun, index) => {
      suns[index] ??= addSun(view);
      shine(suns[index], sun);
    });
    hemisphere.color.fromArray(it.above);
    hemisphere.groundColor.fromArray(it.below);
    ambient.color.fromArray(it.ambient);
    scene.environmentIntensity = it.reflectionIntensity;
    scene.fog = it.fog && !showsRoom.value ? fog(it.fog) : null;
    renderer.toneMappingExposure = it.exposure;
    backdrop.show(showsRoom.value ? undefined : it.backdrop, view.mode.value !== "desktop");
    ground.show(it.ground, view.mode.value === "ar");
    view.invalidate();
  });

  const follow = (
    hash: () => string | null | undefined,
    load: (url: string) => Promise<Texture>,
    show: (texture: Texture | null) => void,
  ) => {
    const wanted = computed(hash);
    let shown: Texture | null = null;
    wanted.subscribe(async (next) => {
      const loading = next ? view.track(load(`/viewer/blobs/${next}`)) : undefined;
      const texture = (await loading?.catch(() => null)) ?? null;
      if (wanted.peek() !== next) return texture?.dispose();
      shown?.dispose();
      shown = texture;
      show(texture);
      view.invalidate();
    });
  };
  follow(
    () => state.surroundings.value?.reflections,
    loadReflections,
    (texture) => {
      scene.environment = texture;
      scene.visible = state.surroundings.peek() !== undefined;
    },
  );
  follow(() => state.surroundings.value?.sky, loadSky, backdrop.setSky);

  view.onFrame(() => {
    for (const sun of suns) aim(sun, view);
    return false;
  }, "late");
}

async function loadSky(url: string): Promise<Texture> {
  const texture = await new TextureLoader().loadAsync(url);
  // Mipmaps would draw a seam where the picture's two ends meet.
  const plain = { colorSpace: SRGBColorSpace, minFilter: LinearFilter, generateMipmaps: false };
  return Object.assign(texture, plain);
}

function fog(haze: Haze): Fog | FogExp2 {
  const color = new Color(...haze.color);
  return haze.type === "linear"
    ? new Fog(color, haze.near, haze.far)
    : new FogExp2(color, haze.density);
}

function addSun({ scene }: View): DirectionalLight {
  const sun = new DirectionalLight();
  sun.shadow.mapSize.setScalar(SHADOW_PIXELS);
  sun.shadow.radius = 2;
  scene.add(sun, sun.target);
  return sun;
}

function shine(sun: DirectionalLight, { direction, light, shadows }: Sun): void {
  sun.color.fromArray(light);
  sun.castShadow = shadows;
  sun.position.fromArray(direction).add(sun.target.position);
}

/** Keeps the sun's shadows around what the person looks at. It moves in steps, so they lie still. */
function aim(sun: DirectionalLight, view: View): void {
  const distance = new Vector3().setFromMatrixPosition(view.eye().matrixWorld).sub(view.focus);
  const reach = 2 ** Math.ceil(Math.log2(Math.max(SHADOW_REACH, 1.1 * distance.length())));
  const direction = sun.position.sub(sun.target.position).normalize();
  sun.target.position
    .copy(view.focus)
    .divideScalar(reach / 4)
    .round()
    .multiplyScalar(reach / 4);
  direction.multiplyScalar(4 * reach).add(sun.target.position);

  const { camera } = sun.shadow;
  if (camera.top === reach) return;
  Object.assign(camera, { top: reach, right: reach, bottom: -reach, left: -reach, far: 8 * reach });
  camera.updateProjectionMatrix();
  sun.shadow.normalBias = (5 * reach) / SHADOW_PIXELS;
}
