/** Adds the files that a person drops on the page or chooses. */

import { signal } from "@preact/signals";
import { useRef } from "preact/hooks";
import type { Vector3 } from "three";
import type { App } from "../app";
import { pointUnder } from "../hands";
import { Empty, IconButton, sizeInWords } from "./parts";
import { request } from "./world";

/** Metres between files that come together. */
const SPACING = 1.1;

const isOver = signal(false);

/** Where a thing goes when the person has pointed at no place. */
export const pointAhead = (app: App): Vector3 => pointUnder(app, innerWidth / 2, innerHeight * 0.7);

export function attachDrops(app: App): void {
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    isOver.value = true;
  });
  addEventListener("dragleave", ({ relatedTarget }) => {
    if (!relatedTarget) isOver.value = false;
  });
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    isOver.value = false;
    addAll(app, event.dataTransfer?.files, pointUnder(app, event.clientX, event.clientY));
  });
}

async function addAll(app: App, files: FileList | null | undefined, point: Vector3) {
  const eye = app.view.camera.position;
  const heading = Math.atan2(eye.x - point.x, eye.z - point.z);
  for (const [index, file] of [...(files ?? [])].entries()) {
    const x = point.x + index * SPACING * Math.cos(heading);
    const z = point.z - index * SPACING * Math.sin(heading);
    await app.view.track(add(app, file, { x, y: point.y, z, heading })).catch(app.state.report);
  }
}

async function add({ state }: App, file: File, place: Record<string, number>): Promise<void> {
  const limit = state.hello.peek()?.dropBytes ?? Number.POSITIVE_INFINITY;
  if (file.size > limit) {
    const sizes = `it is ${sizeInWords(file.size)}, and the limit is ${sizeInWords(limit)}`;
    throw new Error(`${file.name} was not added: ${sizes}.`);
  }
  const query = new URLSearchParams({ name: file.name });
  for (const [name, number] of Object.entries(place)) query.set(name, number.toFixed(4));
  await request(`/viewer/drop?${query}`, { method: "POST", body: file });
  state.notify(`Added ${file.name}`);
}

export function DropZone() {
  if (!isOver.value) return null;
  return (
    <div class="drop-zone">
      <div class="surface">
        <Empty icon="download" title="Drop it where it should go">
          A GLB model, a picture or a Figment's package
        </Empty>
      </div>
    </div>
  );
}

export function AddFile({ app }: { app: App }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon="plus" label="Add a file" onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        accept=".glb,.png,.jpg,.jpeg,.webp,.json"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          addAll(app, currentTarget.files, pointAhead(app));
          currentTarget.value = "";
        }}
      />
    </>
  );
}
