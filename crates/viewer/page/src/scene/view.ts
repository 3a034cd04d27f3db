/** The renderer, the camera and the loop. A frame is drawn only when something has changed. */

import { signal } from "@preact/signals";
import {
  ACESFilmicToneMapping,
  Group,
  MathUtils,
  type Matrix4,
  PCFShadowMap,
  PerspectiveCamera,
  Quaternion,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import type { Capabilities, DisplayMode, Viewpoint } from "../wire";

/** Moves something on by `seconds`, and says whether that changed the picture. */
export type Step = (seconds: number, frame?: XRFrame) => boolean;

/** Input comes first and what follows the camera last, so that nothing lags a frame behind. */
const PHASES = ["input", "world", "late"] as const;
type Phase = (typeof PHASES)[number];

/** After a long gap, as in a hidden tab, nothing leaps ahead by more than this many seconds. */
const LONGEST_STEP = 0.25;

export class View {
  readonly renderer: WebGLRenderer;
  readonly scene = new Scene();
  /** Shown to the person, but left out of pictures for the agent: marks, rays and menus. */
  readonly overlay = new Group();
  /** On a screen, whoever orbits moves it. In a headset it follows the head. */
  readonly camera = new PerspectiveCamera(50, 1, 0.02, 2000);
  /** The point that the person is looking at, around which shadows are sharp. */
  readonly focus = new Vector3(0, 0.7, 0);
  readonly mode = signal<DisplayMode>("desktop");
  /** How many meshes, images and other files are on their way. */
  readonly loading = signal(0);
  /** Whether the person would rather that nothing moved for its own sake. */
  readonly calm = matchMedia("(prefers-reduced-motion: reduce)");
  capabilities: Capabilities = {};
  /** How many frames have been drawn. */
  frames = 0;

  #steps: Record<Phase, Step[]> = { input: [], world: [], late: [] };
  #loads = new Set<Promise<unknown>>();
  #stale = true;
  #time = performance.now();

  constructor(canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.toneMapping = ACESFilmicToneMapping;
    this.renderer.shadowMap.enabled = true;
    this.renderer.shadowMap.type = PCFShadowMap;
    this.renderer.xr.enabled = true;
    this.renderer.setAnimationLoop((_, frame) => this.#tick(frame));
    this.scene.add(this.overlay);
    this.camera.position.set(0.9, 1.5, 3.2);
    this.camera.lookAt(this.focus);
    this.#fit();
    new ResizeObserver(() => this.#fit()).observe(canvas);
    this.mode.subscribe(() => this.#fit());
    canvas.addEventListener("webglcontextrestored", () => this.invalidate());
  }

  /** Runs `step` before every frame, whether or not it is drawn. */
  onFrame(step: Step, phase: Phase = "world"): void {
    this.#steps[phase].push(step);
  }

  /** Has the next frame drawn. */
  invalidate(): void {
    this.#stale = true;
  }

  /** Counts `work` as loading until it ends, and then has a frame drawn. */
  track<T>(work: Promise<T>): Promise<T> {
    const done = () => {
      this.#loads.delete(work);
      this.loading.value = this.#loads.size;
      this.invalidate();
    };
    this.loading.value = this.#loads.add(work).size;
    work.then(done, done);
    return work;
  }

  /** Resolves once nothing is loading, or after `patienceMs`. */
  async settled(patienceMs: number): Promise<void> {
    const all = async () => {
      while (this.#loads.size) await Promise.allSettled(this.#loads);
    };
    await Promise.race([all(), new Promise((resolve) => setTimeout(resolve, patienceMs))]);
  }

  /** Brings the scene up to date outside the loop, which a hidden tab does not run. */
  catchUp(): void {
    this.#advance(["world", "late"]);
  }

  /** The person's eye: in a headset, the first. */
  eye(): { matrixWorld: Matrix4; projectionMatrix: Matrix4 } {
    const { xr } = this.renderer;
    this.camera.updateMatrixWorld();
    return (xr.isPresenting && xr.getCamera().cameras[0]) || this.camera;
  }

  viewpoint(): Viewpoint {
    const { matrixWorld, projectionMatrix } = this.eye();
    const [position, rotation] = [new Vector3(), new Quaternion()];
    matrixWorld.decompose(position, rotation, new Vector3());
    const { 0: across, 5: up } = projectionMatrix.elements;
    return {
      position: position.toArray(),
      rotation: rotation.toArray(),
      fieldOfView: MathUtils.radToDeg(2 * Math.atan(1 / up)),
      aspect: up / across,
      mode: this.mode.peek(),
      capabilities: this.capabilities,
    };
  }

  #tick(frame?: XRFrame): void {
    this.#advance(PHASES, frame);
    if (!this.#stale && !this.renderer.xr.isPresenting) return;
    this.#stale = false;
    this.renderer.render(this.scene, this.camera);
    this.frames += 1;
  }

  #advance(phases: readonly Phase[], frame?: XRFrame): void {
    const now = performance.now();
    const seconds = Math.min((now - this.#time) / 1000, LONGEST_STEP);
    this.#time = now;
    for (const step of phases.flatMap((phase) => this.#steps[phase])) {
      if (step(seconds, frame)) this.#stale = true;
    }
  }

  #fit(): void {
    const { clientWidth: width, clientHeight: height } = this.renderer.domElement;
    if (this.renderer.xr.isPresenting || !width || !height) return;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    // A phone held upright would otherwise see a slit.
    this.camera.fov = width < height ? 65 : 50;
    this.camera.updateProjectionMatrix();
    this.invalidate();
  }
}
