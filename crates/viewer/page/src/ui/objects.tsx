/** The drawer of what there is: the world's objects, the library and the Blender projects. */

import type { App } from "../app";
import { Inspector } from "./inspector";
import { showDrawer, type Tab, tab } from "./layout";
import { Library } from "./library";
import { IconButton } from "./parts";
import { Projects } from "./projects";
import { Tree } from "./tree";

const TABS: Tab[] = ["Objects", "Library", "Blender"];

export function Objects({ app }: { app: App }) {
  const selected = app.state.selected.value;
  return (
    <aside class="surface drawer objects" aria-label="Objects">
      <header class="heading">
        <div class="tabs grow" role="tablist" onKeyDown={stepTab}>
          {TABS.map((name) => (
            <button
              key={name}
              id={`tab-${name}`}
              type="button"
              role="tab"
              aria-selected={tab.value === name}
              tabIndex={tab.value === name ? 0 : -1}
              onClick={() => (tab.value = name)}
            >
              {name}
            </button>
          ))}
        </div>
        <IconButton icon="close" label="Close the drawer" onClick={() => showDrawer("objects")} />
      </header>
      <div class="tab" role="tabpanel" aria-labelledby={`tab-${tab.value}`}>
        {tab.value === "Objects" && <Tree app={app} />}
        {tab.value === "Objects" && selected && (
          <Inspector key={selected} app={app} id={selected} />
        )}
        {tab.value === "Library" && <Library app={app} />}
        {tab.value === "Blender" && <Projects app={app} />}
      </div>
    </aside>
  );
}

function stepTab({ key }: KeyboardEvent): void {
  const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
  const next = step && TABS.at((TABS.indexOf(tab.value) + step) % TABS.length);
  if (!next) return;
  tab.value = next;
  document.getElementById(`tab-${next}`)?.focus();
}
