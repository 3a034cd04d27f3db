/** Which thing a ray meets, or a hand is near. */

import { DoubleSide, Matrix4, Mesh, MeshBasicMaterial, Ray, Raycaster, Vector3 } from "three";
import type { Figure } from "./figure";
import type { Thing } from "./thing";

/** At a glance, a figure with more triangles than this counts as its box. */
const GLANCE_TRIANGLES = 20_000;

export interface Hit {
  thing: Thing;
  /** In the world. */
  point: Vector3;
  /** From the ray's origin, or from the hand. */
  distance: number;
}

const probe = new Mesh(undefined, new MeshBasicMaterial({ side: DoubleSide }));
const [inverse, local, point] = [new Matrix4(), new Ray(), new Vector3()];

/** The nearest thing along `ray`. A `glance`, as for hovering, is quick on any model. */
export function pick(things: Iterable<Thing>, ray: Ray, glance = false): Hit | undefined {
  const caster = new Raycaster(ray.origin, ray.direction);
  let nearest: Hit | undefined;
  const consider = (thing: Thing, at: Vector3 | undefined) => {
    const distance = at?.distanceTo(ray.origin) ?? Number.POSITIVE_INFINITY;
    if (at && distance < caster.far) {
      nearest = { thing, point: at.clone(), distance };
      caster.far = distance;
    }
  };
  for (const thing of things) {
    const { figure, matrix, shown } = thing;
    if (!figure || !shown) continue;
    for (const { mesh } of figure.labels) {
      consider(thing, caster.intersectObject(mesh, false)[0]?.point);
    }
    local.copy(ray).applyMatrix4(inverse.copy(matrix).invert());
    if (figure.bounds.isEmpty() || !local.intersectBox(figure.bounds, point)) continue;
    if (figure.puppet || (glance && triangles(figure) > GLANCE_TRIANGLES)) {
      if (!figure.bounds.containsPoint(local.origin)) consider(thing, point.applyMatrix4(matrix));
      continue;
    }
    for (const piece of figure.pieces.filter(({ corners }) => corners === 3)) {
      probe.geometry = piece.geometry;
      probe.matrixWorld.multiplyMatrices(matrix, piece.matrix);
      consider(thing, caster.intersectObject(probe, false)[0]?.point);
    }
  }
  return nearest;
}

/** The thing whose box is nearest to `hand`, within `reach` metres. Of several, the smallest. */
export function touch(things: Iterable<Thing>, hand: Vector3, reach: number): Hit | undefined {
  let [nearest, least]: [Hit | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
  for (const thing of things) {
    const { figure, matrix, shown } = thing;
    if (!figure || !shown || figure.bounds.isEmpty()) continue;
    point.copy(hand).applyMatrix4(inverse.copy(matrix).invert());
    const distance = figure.bounds.clampPoint(point, point).applyMatrix4(matrix).distanceTo(hand);
    const size = figure.bounds.min.distanceTo(figure.bounds.max) * matrix.getMaxScaleOnAxis();
    const cost = distance + reach * (size / (1 + size));
    if (distance <= reach && cost < least) {
      [nearest, least] = [{ thing, point: point.clone(), distance }, cost];
    }
  }
  return nearest;
}

function triangles({ pieces }: Figure): number {
  return pieces.reduce((sum, { geometry }) => sum + (geometry.index?.count ?? 0) / 3, 0);
}
