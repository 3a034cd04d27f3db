/** Draws a controller or a tracked hand, its ray, and what that points at. */

import {
  CapsuleGeometry,
  CylinderGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  type Object3D,
  Quaternion,
  RingGeometry,
  SphereGeometry,
  TorusGeometry,
  Vector3,
} from "three";
import { ACCENT, FLAT, LIGHT_ACCENT, markInk, onTop } from "../hands/marks";
import { type Pointer, type Target, UP } from "../hands/pointer";

const JOINTS = 25;
/** The places of the joints that begin a finger, in the order of WebXR. Each joins the wrist. */
const ROOTS = [1, 5, 10, 15, 20];
/** In metres: a ray that meets nothing, and the gap before it begins. */
const IDLE_RAY = 0.35;
const RAY_GAP = 0.04;

/** What is pointed at. */
export type Sighting = Omit<Target, "press">;

export interface Joint {
  position: Vector3;
  radius: number;
}

const shell = new MeshStandardMaterial({ color: "#d9dcec", roughness: 0.55 });
const glow = new MeshBasicMaterial({ ...FLAT, color: ACCENT });
const beam = new MeshBasicMaterial({ ...FLAT, color: LIGHT_ACCENT, opacity: 0.55 });
const ball = new SphereGeometry(1, 12, 8);
/** From the origin, one metre up. */
const rod = new CylinderGeometry(1, 1, 1, 10, 1, true).translate(0, 0.5, 0);
const handle = new CapsuleGeometry(0.017, 0.075, 6, 16).rotateX(Math.PI / 2);
const crown = new SphereGeometry(0.028, 20, 12)
  .scale(1, 1, 0.55)
  .rotateX(-0.6)
  .translate(0, 0.006, -0.048);
const band = new TorusGeometry(0.028, 0.0025, 8, 32).rotateX(-0.6).translate(0, 0.006, -0.048);
const footprint = new RingGeometry(0.17, 0.2, 48).rotateX(-Math.PI / 2).translate(0, 0.005, 0);

export class Limb {
  #group = new Group();
  #controller = new Group().add(
    new Mesh(handle, shell),
    new Mesh(crown, shell),
    new Mesh(band, glow),
  );
  #joints = new InstancedMesh(ball, shell, JOINTS);
  #bones = new InstancedMesh(rod, shell, JOINTS);
  #ray = onTop(new Mesh(rod, beam));
  #dot = onTop(new Mesh(ball, markInk));
  #footprint = new Mesh(footprint, markInk);

  constructor(parent: Object3D) {
    this.#group.add(
      this.#controller,
      this.#joints,
      this.#bones,
      this.#ray,
      this.#dot,
      this.#footprint,
    );
    [this.#joints.frustumCulled, this.#bones.frustumCulled] = [false, false];
    this.#ray.matrixAutoUpdate = false;
    this.hide();
    parent.add(this.#group);
  }

  hide(): void {
    this.#group.visible = false;
  }

  /** Without `joints` it is a controller. */
  show(
    { ray, palm, isPressed }: Pointer,
    joints: Joint[],
    target?: Sighting,
    isFloor = false,
  ): void {
    this.#group.visible = true;
    this.#controller.visible = !joints.length;
    if (palm) this.#controller.position.copy(palm.position);
    if (palm) this.#controller.quaternion.copy(palm.rotation);
    this.#pose(joints);

    const distance = target?.point.distanceTo(ray.origin) ?? IDLE_RAY;
    const [from, to] = [ray.at(RAY_GAP, new Vector3()), ray.at(distance, new Vector3())];
    this.#ray.visible = !target?.isNear && (target !== undefined || !isPressed);
    this.#ray.matrix.copy(between(from, to, 0.0012));
    this.#dot.visible = target !== undefined;
    this.#dot.position.copy(target?.point ?? to);
    this.#dot.scale.setScalar(
      (0.003 + 0.002 * distance) * (target?.cursor === "default" ? 1 : 1.5),
    );
    this.#footprint.visible = isFloor;
    this.#footprint.position.copy(this.#dot.position);
  }

  dispose(): void {
    this.#group.removeFromParent();
    this.#joints.dispose();
    this.#bones.dispose();
  }

  #pose(joints: Joint[]): void {
    for (const [index, { position, radius }] of joints.entries()) {
      const parent = joints[ROOTS.includes(index) ? 0 : index - 1] ?? { position, radius };
      const thickness = 0.85 * Math.min(radius, parent.radius);
      const joint = new Matrix4().makeScale(thickness, thickness, thickness).setPosition(position);
      this.#joints.setMatrixAt(index, joint);
      this.#bones.setMatrixAt(index, between(parent.position, position, thickness));
    }
    for (const mesh of [this.#joints, this.#bones]) {
      mesh.count = joints.length;
      mesh.instanceMatrix.needsUpdate = true;
    }
  }
}

/** Lays a rod from one point to another. */
function between(from: Vector3, to: Vector3, radius: number): Matrix4 {
  const way = to.clone().sub(from);
  const size = new Vector3(radius, way.length(), radius);
  return new Matrix4().compose(
    from,
    new Quaternion().setFromUnitVectors(UP, way.normalize()),
    size,
  );
}
