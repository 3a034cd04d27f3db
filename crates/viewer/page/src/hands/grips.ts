/** Shows where the selected Figment can be gripped. */

import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { Euler, Group, Matrix4, Mesh, Quaternion, RingGeometry, Vector3 } from "three";
import type { App } from "../app";
import { type Figment, type FigmentView, figmentOf } from "../ui/figments";
import { markInk, onTop } from "./marks";

/** A ring's radius, as a share of its distance. */
const RADIUS = 0.016;

/** The selected thing, while that is a Figment. */
export function selectedFigment(app: App): ReadonlySignal<Figment | undefined> {
  const { state, things } = app;
  const id = computed(() => {
    things.version.value;
    const thing = things.get(state.selected.value);
    return thing?.facts.figment ? thing.id : undefined;
  });
  const selected = signal<Figment>();
  effect(() => {
    const figment = id.value === undefined ? undefined : figmentOf(app, id.value);
    selected.value = figment;
    return figment?.dispose;
  });
  return selected;
}

export function attachGrips(app: App, figment: ReadonlySignal<Figment | undefined>): void {
  const { view, state, things } = app;
  const [rings, ring] = [new Group(), new RingGeometry(0.7, 1, 32)];
  rings.name = "grips";
  view.overlay.add(rings);

  let marks: { mesh: Mesh; point: Vector3 }[] = [];
  effect(() => {
    const seen = figment.value?.view.value;
    const points = seen ? gripsOf(seen, things.get(seen.id)?.parent?.matrix) : [];
    marks = points.map((point) => ({ point, mesh: onTop(new Mesh(ring, markInk)) }));
    rings.clear();
    for (const { mesh } of marks) rings.add(mesh);
    view.invalidate();
  });
  view.onFrame(() => {
    const thing = things.get(state.selected.peek());
    for (const { mesh, point } of marks) {
      if (thing) mesh.position.copy(point).applyMatrix4(thing.matrix);
      mesh.quaternion.copy(view.camera.quaternion);
      mesh.scale.setScalar(RADIUS * mesh.position.distanceTo(view.camera.position));
    }
    return false;
  }, "late");
}

/** In the Figment's own space, so that they move with it between two readings. */
function gripsOf({ definition, anchors, transform }: FigmentView, parent = new Matrix4()) {
  const { position, rotation, scale } = transform;
  const turn = new Quaternion().setFromEuler(new Euler(...rotation));
  const own = new Matrix4().compose(new Vector3(...position), turn, new Vector3(...scale));
  const ownFromWorld = own.premultiply(parent).invert();
  return Object.values(definition.grips).flatMap(({ anchor }) => {
    const point = anchors[anchor]?.position;
    return point ? [new Vector3(...point).applyMatrix4(ownFromWorld)] : [];
  });
}
