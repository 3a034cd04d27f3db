/** The commands of the world that the page gives, and readings that keep themselves fresh. */

import { type ReadonlySignal, signal } from "@preact/signals";
import type { App } from "../app";
import { reason } from "../reason";
import type { Action } from "../wire";
import { capitalised } from "./words";

const POLL_MS = 400;

/** Gives one of the commands of `ar_world`. */
export function command<Result>(app: App, command: string, payload = {}): Promise<Result> {
  return app.link.act({ type: "action:world", command, payload } as Action);
}

/** Makes one edit, which is one step to undo. */
export function apply(app: App, ...operations: object[]): Promise<unknown> {
  const requestId = `page.${crypto.getRandomValues(new Uint32Array(2)).join(".")}`;
  return command(app, "apply", { requestId, operations });
}

/** Does something for which only a failure needs a word. */
export function act(app: App, action: Action): void {
  app.link.act(action).catch(app.state.report);
}

export interface Reading<T> {
  /** The latest that could be read. */
  value: ReadonlySignal<T | undefined>;
  /** Why the last try failed, if it did. */
  error: ReadonlySignal<string | undefined>;
  /** Waits for a change, tells the person if it failed, and reads what came of it. */
  after(change: Promise<unknown>): Promise<void>;
  dispose(): void;
}

/** Reads again and again, as physics and behaviours change things without an edit. */
export function keepReading<T>(app: App, read: () => Promise<T>): Reading<T> {
  const [value, error] = [signal<T | undefined>(), signal<string | undefined>()];
  let [begun, shown, isWanted] = [0, 0, true];
  const refresh = async () => {
    const turn = ++begun;
    try {
      const fresh = await read();
      if (turn < shown) return;
      [shown, error.value] = [turn, undefined];
      if (JSON.stringify(fresh) !== JSON.stringify(value.peek())) value.value = fresh;
    } catch (fault) {
      error.value = reason(fault);
    }
  };
  const poll = async () => {
    if (isWanted) await refresh().then(() => setTimeout(poll, POLL_MS));
  };
  poll();
  return {
    value,
    error,
    after: (change) =>
      change.catch((fault) => app.state.report(capitalised(reason(fault)))).then(refresh),
    dispose() {
      isWanted = false;
    },
  };
}

/** Fetches JSON from this server, or rejects with the server's own words. */
export async function request<Result>(url: string, init?: RequestInit): Promise<Result> {
  const response = await fetch(url, init).catch(() => {
    throw new Error("The server cannot be reached, so nothing was done.");
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok) return body;
  throw new Error(body?.message ?? body?.error ?? `The server answered ${response.status}.`);
}
