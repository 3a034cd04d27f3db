/** The world's objects as a tree that can be searched. Only the rows in sight are elements. */

import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { App } from "../app";
import { frame } from "../hands";
import type { Thing } from "../scene/thing";
import { AddFile } from "./drops";
import { Icon, type IconName, Spinner } from "./icons";
import { Empty } from "./parts";

const ROW_PIXELS = 32;
const INDENT_PIXELS = 14;
const DEEPEST_INDENT = 8;
const KINDS: Record<Thing["facts"]["kind"], IconName> = {
  shape: "shape",
  group: "group",
  light: "light",
  control: "slider",
  asset: "cube",
  text: "text",
};

interface Row {
  thing: Thing;
  depth: number;
  /** Undefined if it has nothing to unfold. */
  isOpen?: boolean;
}

function rowsOf(all: Iterable<Thing>, search: string, unfolded: ReadonlySet<string>): Row[] {
  const rows: Row[] = [];
  const unfold = (thing: Thing, depth: number) => {
    const isOpen = thing.children.size ? unfolded.has(thing.id) : undefined;
    rows.push({ thing, depth, isOpen });
    if (isOpen) for (const child of thing.children) unfold(child, depth + 1);
  };
  const matches = (text: string) => text.toLowerCase().includes(search);
  for (const thing of all) {
    if (!search && !thing.parent) unfold(thing, 0);
    if (search && (matches(thing.facts.name) || matches(thing.id))) rows.push({ thing, depth: 0 });
  }
  return rows;
}

export function Tree({ app }: { app: App }) {
  const { things, state } = app;
  const [search, top] = [useSignal(""), useSignal(0)];
  const unfolded = useSignal<ReadonlySet<string>>(new Set());
  const box = useRef<HTMLDivElement>(null);
  const rows = useMemo(
    () => rowsOf(things.all(), search.value.trim().toLowerCase(), unfolded.value),
    [things.version.value, search.value, unfolded.value],
  );
  const selected = state.selected.value;
  const at = useMemo(() => rows.findIndex(({ thing }) => thing.id === selected), [rows, selected]);

  useLayoutEffect(() => {
    const ancestors = [...(things.get(selected)?.parent?.lineage() ?? [])].map(({ id }) => id);
    if (ancestors.length) unfolded.value = new Set([...unfolded.value, ...ancestors]);
  }, [selected]);
  useEffect(() => {
    const [list, y] = [box.current, at * ROW_PIXELS];
    if (!list || at < 0) return;
    // The inspector takes room from the list when it has loaded.
    const reveal = new ResizeObserver(() => {
      list.scrollTop = Math.min(y, Math.max(list.scrollTop, y + ROW_PIXELS - list.clientHeight));
    });
    reveal.observe(list);
    return () => reveal.disconnect();
  }, [selected, at]);

  const fold = ({ thing, isOpen }: Row) => {
    const ids = new Set(unfolded.value);
    if (isOpen) ids.delete(thing.id);
    else ids.add(thing.id);
    unfolded.value = ids;
  };
  const steer = (event: KeyboardEvent) => {
    const row = rows[at];
    const go = (index: number) => rows[index] && app.select(rows[index].thing.id);
    const { key } = event;
    if (key === "ArrowDown") go(at + 1);
    else if (key === "ArrowUp") go(at - 1);
    else if (key === "Home") go(0);
    else if (key === "End") go(rows.length - 1);
    else if (key === "Enter" && row) frame(app, row.thing.id);
    else if (key === "ArrowRight" && row?.isOpen === false) fold(row);
    else if (key === "ArrowLeft" && row?.isOpen) fold(row);
    else if (key === "ArrowLeft" && row?.thing.parent) app.select(row.thing.parent.id);
    else return;
    event.preventDefault();
  };

  const count = Math.ceil(innerHeight / ROW_PIXELS);
  const first = Math.max(0, Math.min(Math.floor(top.value / ROW_PIXELS), rows.length - count));
  return (
    <>
      <div class="row finder">
        <Icon name="search" />
        <input
          type="search"
          class="grow"
          aria-label="Search the objects"
          placeholder={`Search ${things.count.toLocaleString("en")} object${things.count === 1 ? "" : "s"}`}
          value={search.value}
          onInput={({ currentTarget }) => (search.value = currentTarget.value)}
          onKeyDown={(event) => event.key === "Escape" && search.value && event.stopPropagation()}
        />
        <AddFile app={app} />
      </div>
      {!rows.length && (
        <Empty
          icon={things.count ? "search" : "cube"}
          title={things.count ? "No match" : "Nothing here yet"}
        >
          {things.count
            ? "No name or id has that in it."
            : "Ask for something, or drop a file on the page."}
        </Empty>
      )}
      <div
        ref={box}
        class="scroll tree"
        role="tree"
        aria-label="Objects"
        aria-activedescendant={at < 0 ? undefined : `row-${selected}`}
        tabIndex={0}
        hidden={!rows.length}
        onScroll={({ currentTarget }) => (top.value = currentTarget.scrollTop)}
        onKeyDown={steer}
      >
        <div
          style={{ height: `${rows.length * ROW_PIXELS}px`, paddingTop: `${first * ROW_PIXELS}px` }}
        >
          {rows.slice(first, first + count).map((row) => (
            <Item key={row.thing.id} app={app} row={row} fold={() => fold(row)} />
          ))}
        </div>
      </div>
    </>
  );
}

function Item({ app, row, fold }: { app: App; row: Row; fold(): void }) {
  const { id, name, kind, figment, visible, loading, error } = row.thing.facts;
  const indent = Math.min(row.depth, DEEPEST_INDENT) * INDENT_PIXELS;
  const isOnFold = ({ target }: MouseEvent) =>
    row.isOpen !== undefined && target instanceof Element && target.closest(".fold");
  return (
    // biome-ignore lint/a11y: the tree has the focus and takes the keys
    <div
      id={`row-${id}`}
      role="treeitem"
      aria-level={row.depth + 1}
      aria-expanded={row.isOpen}
      aria-selected={app.state.selected.value === id}
      style={{ height: `${ROW_PIXELS}px`, paddingLeft: `${indent}px` }}
      onClick={(event) => (isOnFold(event) ? fold() : app.select(id))}
      onDblClick={(event) => isOnFold(event) || frame(app, id)}
    >
      <span class="fold">{row.isOpen !== undefined && <Icon name="forward" />}</span>
      <Icon name={figment ? "figment" : KINDS[kind]} />
      <span class={`clip grow ${visible ? "" : "quiet"}`}>{name || id}</span>
      {loading && <Spinner />}
      {error && <Icon name="alert" />}
      {!visible && <Icon name="hidden" />}
    </div>
  );
}
