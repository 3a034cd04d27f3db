/** The socket to the stage. It reconnects by itself, and nothing is queued while it is down. */

import { signal } from "@preact/signals";
import type { Action, FromPage, Request, ToPage } from "./wire";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** `refused` is a server that answers, but no longer to this page's token. */
export type Connection = "connecting" | "open" | "reconnecting" | "refused";

/** What the server sends unasked. */
export type News = Exclude<ToPage, { type: "answer" }> | { type: "poses"; frame: DataView };

interface Pending {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

export class Link {
  readonly connection = signal<Connection>("connecting");
  #socket?: WebSocket;
  #listeners: ((news: News) => void)[] = [];
  #pending = new Map<number, Pending>();
  #latestId = 0;
  #retryMs = FIRST_RETRY_MS;

  /** Listen first, then connect. */
  listen(listener: (news: News) => void): void {
    this.#listeners.push(listener);
  }

  connect(): void {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/viewer/socket`);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#socket = socket;
      this.#retryMs = FIRST_RETRY_MS;
      this.connection.value = "open";
    };
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) =>
      this.#hear(
        typeof data === "string" ? JSON.parse(data) : { type: "poses", frame: new DataView(data) },
      );
    socket.onclose = () => this.#recover();
  }

  /** Sends a message if the link is up. */
  send(message: FromPage): void {
    this.#socket?.send(JSON.stringify(message));
  }

  /** Resolves with the result, or rejects with the reason in words for a person. */
  ask<Result = unknown>(request: Request): Promise<Result> {
    if (!this.#socket) return Promise.reject(new Error("Not connected, so nothing was sent."));
    const id = ++this.#latestId;
    this.send({ type: "ask", id, request });
    return new Promise<unknown>((resolve, reject) => {
      this.#pending.set(id, { resolve, reject });
    }) as Promise<Result>;
  }

  /** Does something that the agent can do too. */
  act<Result = unknown>(action: Action): Promise<Result> {
    return this.ask({ type: "act", action });
  }

  #hear(message: ToPage | News): void {
    if (message.type === "answer") {
      const pending = this.#pending.get(message.id);
      this.#pending.delete(message.id);
      if (message.error) pending?.reject(new Error(message.error.message));
      else pending?.resolve(message.result);
      return;
    }
    try {
      for (const listener of this.#listeners) listener(message);
    } finally {
      if (message.type !== "hello" && message.type !== "picture") this.send({ type: "seen" });
    }
  }

  async #recover(): Promise<void> {
    this.#socket = undefined;
    for (const { reject } of this.#pending.values()) {
      reject(new Error("The connection was lost, so that may not have happened."));
    }
    this.#pending.clear();
    if (this.connection.value === "open") this.connection.value = "reconnecting";
    // A socket does not say why it was refused, but a request does.
    const probe = await fetch("/", { method: "HEAD" }).catch(() => undefined);
    this.connection.value = probe?.status === 401 ? "refused" : "reconnecting";
    setTimeout(() => this.connect(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
  }
}
