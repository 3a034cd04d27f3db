/** What a person does to a thing at one stroke. */

import type { App } from "../app";
import type { Thing } from "../scene/thing";
import { apply } from "../ui/world";
import type { Hand } from "../wire";

/** Presses a button, flips a toggle or moves a slider to `value`. */
export function useControl({ link, state }: App, hand: Hand, { id }: Thing, value?: number): void {
  link.ask({ type: "control", hand, id, value }).catch(state.report);
}

/** Sets off the first action of the Figment that a thing belongs to. */
export function activate({ link, state }: App, hand: Hand, { id, facts }: Thing): void {
  link.ask<boolean>({ type: "activate", hand, id }).then((hasAction) => {
    if (!hasAction) state.notify(`${facts.name} has no action to set off.`);
  }, state.report);
}

export function remove(app: App, { id, facts }: Thing): void {
  const tell = () => app.state.notify(`Removed ${facts.name}. Undo brings it back.`);
  apply(app, { op: "entity.delete", id }).then(tell, app.state.report);
}
