// Things to handle, and questions about what became of them.
import assert from "node:assert/strict";
import { eventually, inStep } from "./harness.mjs";

export const box = (id, position, more = {}) => ({
  id,
  geometry: { shape: "box", size: [0.3, 0.3, 0.3] },
  material: { color: "#ff0000", metalness: 0, roughness: 0.8 },
  transform: { position },
  ...more,
});

export const control = (type, position, more = {}) => ({
  id: type,
  kind: "control",
  control: { type, label: type, ...more },
  geometry: { size: [0.6, 0.2, 0.01] },
  transform: { position },
});

export const gap = (a, b) => Math.hypot(...a.map((it, axis) => it - b[axis]));

export function assertNear(actual, expected, within = 0.02) {
  assert(gap(actual, expected) <= within, `${actual} is not within ${within} of ${expected}`);
}

/** The world of `server`, as `page` shows it. */
export function worldOf(server, page) {
  const observe = () => server.world("observe", { limit: 1 });
  const world = {
    revision: async () => (await observe()).revision,
    place: async (id) => (await server.entity(id)).worldPosition,
    /** Empties it, and puts these in. */
    async holds(...entities) {
      await server.world("clear");
      await server.world("resume");
      if (entities.length) await server.create(...entities);
      await inStep(page, server);
    },
    /** Does `deed`, and gives the event of this type that it causes. */
    async hears(type, deed) {
      const { eventCursor: after } = await observe();
      await deed();
      const since = async () => (await server.world("events", { after })).events;
      return eventually(async () => (await since()).find((event) => event.type === type));
    },
    /** Makes the box `id` a lamp with a switch, a dimmer, and a grip 20 cm above its middle. */
    async makeLamp(id) {
      const definition = {
        title: "Lamp",
        anchors: { top: { position: [0, 0.2, 0] } },
        grips: { handle: { anchor: "top" } },
        properties: {
          lit: { type: "boolean", label: "Lit", value: false },
          level: { type: "number", label: "Level", value: 2, min: 0, max: 10, step: 1 },
          tint: { type: "color", label: "Tint", value: "#ffd166" },
        },
        actions: { flash: { label: "Flash" } },
      };
      await server.call("ar_figment", { command: "attach", payload: { id, definition } });
      await inStep(page, server);
    },
  };
  return world;
}
