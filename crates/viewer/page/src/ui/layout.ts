/** Which parts of the chrome this person has open. */

import { signal } from "@preact/signals";

export type Drawer = "objects" | "activity";
export type Tab = "Objects" | "Library" | "Blender";

/** Below this there is room for one drawer only. */
const narrow = matchMedia("(max-width: 899px)");

/** The latest last. */
export const drawers = signal<readonly Drawer[]>([]);
export const tab = signal<Tab>("Objects");
export const dialog = signal<"help" | "connect" | undefined>();

export function showDrawer(drawer: Drawer, isOpen = !drawers.value.includes(drawer)): void {
  const others = drawers.value.filter((other) => other !== drawer);
  drawers.value = isOpen ? [...(narrow.matches ? [] : others), drawer] : others;
  if (!isOpen) document.getElementById(`${drawer}-toggle`)?.focus();
}

export function showTab(name: Tab): void {
  tab.value = name;
  showDrawer("objects", true);
}

/** The properties of the button that opens and closes a drawer. */
export const toggleOf = (drawer: Drawer) => ({
  id: `${drawer}-toggle`,
  "aria-expanded": drawers.value.includes(drawer),
  onClick: () => showDrawer(drawer),
});

narrow.addEventListener("change", () => {
  drawers.value = drawers.value.slice(-1);
});
