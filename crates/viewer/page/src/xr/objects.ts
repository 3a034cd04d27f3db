/** What the Objects panel offers, as rows for a headset: things, the library, and one Figment. */

import { signal } from "@preact/signals";
import type { Vector3 } from "three";
import type { App } from "../app";
import { type Figment, figmentCommand, type Property } from "../ui/figments";
import type { Button, Row } from "./sheet";

const PAGE = 6;
const SWATCHES = ["#ffffff", "#ffd166", "#ff8a4c", "#ff5c7a", "#5ad18f", "#4cc3ff", "#a78bfa"];

/** Shows a long list a part at a time. */
class Pager {
  #page = signal(0);

  of(groups: Row[][]): Row[] {
    const pages = Math.ceil(groups.length / PAGE);
    if (pages < 2) return groups.flat();
    const page = Math.min(this.#page.value, pages - 1);
    const turn = (label: string, by: number): Button => ({
      label,
      click: () => {
        this.#page.value = (page + by + pages) % pages;
      },
    });
    const buttons = [turn("Back", -1), turn(`More (${page + 1}/${pages})`, 1)];
    return [...groups.slice(page * PAGE, (page + 1) * PAGE).flat(), { buttons }];
  }
}

const lone = (button: Button): Row[] => [{ buttons: [button] }];

/** The things that are part of no other. */
export function objectRows(app: App): () => Row[] {
  const [{ things, state }, pager] = [app, new Pager()];
  return () => {
    things.version.value;
    const wholes = [...things.all()].filter(({ parent }) => !parent);
    const rows = wholes.map(({ id, facts }) =>
      lone({ label: facts.name, isOn: state.selected.value === id, click: () => app.select(id) }),
    );
    const empty: Row[] = [{ text: "The world is empty.", tone: "quiet" }];
    return [{ text: "Objects", tone: "title" }, ...(rows.length ? pager.of(rows) : empty)];
  };
}

interface Package {
  id: string;
  title: string;
  version: string;
}

/** The published Figments. One that is pressed is placed at `spot`. */
export function libraryRows(app: App, spot: () => Vector3): () => Row[] {
  const [packages, pager] = [signal<Package[]>(), new Pager()];
  figmentCommand<Package[]>(app, "library").then((all) => {
    packages.value = all;
  }, app.state.report);
  const place = (packageId: string) =>
    figmentCommand<{ id: string }>(app, "place", { packageId, position: spot().toArray() }).then(
      ({ id }) => app.select(id),
      app.state.report,
    );
  return () => {
    const rows = packages.value?.map(({ id, title, version }) =>
      lone({ label: `${title} ${version}`, click: () => place(id) }),
    );
    const hint = rows?.length ? "Press one to place it." : "No Figment has been published.";
    return [
      { text: "Library", tone: "title" },
      { text: rows ? hint : "Loading…", tone: "quiet" },
      ...pager.of(rows ?? []),
    ];
  };
}

/** A Figment's behaviour, actions and properties. */
export function figmentRows(figment: Figment): () => Row[] {
  const pager = new Pager();
  /** Where a slider is while it is dragged. It is sent at the end, as one step to undo. */
  const draft = signal<{ name: string; value: number }>();

  const property = (name: string, it: Property): Row[] => {
    const { label } = it;
    const set = (value: Property["value"]) => figment.setProperty(name, value);
    if (it.type === "boolean") {
      const text = `${label}: ${it.value ? "on" : "off"}`;
      if (!it.editable) return [{ text, tone: "quiet" }];
      return lone({ label: text, isOn: it.value, click: () => set(!it.value) });
    }
    if (it.type === "number") {
      const { min, max, step, unit = "" } = it;
      const value = draft.value?.name === name ? draft.value.value : it.value;
      const reading = `${Number(value.toPrecision(6))} ${unit}`.trim();
      if (!it.editable) return [{ text: `${label}: ${reading}`, tone: "quiet" }];
      const slide = (share: number) => {
        const value = Math.min(min + step * Math.round((share * (max - min)) / step), max);
        if (value !== draft.peek()?.value) draft.value = { name, value };
      };
      const end = async (meant: boolean) => {
        const last = draft.peek();
        if (meant && last) await set(Number(last.value.toPrecision(12)));
        if (draft.peek() === last) draft.value = undefined;
      };
      return [{ reading, slider: { label, share: (value - min) / (max - min), slide, end } }];
    }
    if (it.type === "string" || !it.editable)
      return [{ text: `${label}: ${it.value}`, tone: "quiet" }];
    const buttons = SWATCHES.map((swatch) => {
      return {
        label: `${label} ${swatch}`,
        swatch,
        isOn: it.value === swatch,
        click: () => set(swatch),
      };
    });
    return [{ text: label }, { buttons }];
  };

  return () => {
    const view = figment.view.value;
    if (!view) return [{ text: "Loading…", tone: "quiet" }];
    const { title, actions, properties } = view.definition;
    const rows: Row[] = [{ text: title, tone: "title" }];
    if (view.behavior) {
      const { status, error } = view.behavior;
      const isStill = status === "paused" || status === "failed";
      if (error) rows.push({ text: error, tone: "error" });
      else if (isStill) rows.push({ text: "Its actions wait until it runs.", tone: "quiet" });
      const run = () => figment.run(isStill ? "resume" : "pause");
      const reset = { label: "Reset", click: () => figment.run("reset") };
      rows.push({
        buttons: [{ label: isStill ? "Run" : "Pause", isOn: isStill, click: run }, reset],
      });
    }
    const groups = [
      ...Object.entries(actions).map(([name, { label }]) =>
        lone({ label, click: () => figment.trigger(name) }),
      ),
      ...Object.entries(properties).map(([name, it]) => property(name, it)),
    ];
    return [...rows, ...pager.of(groups)];
  };
}
