/**
 * @param {FigmentApi<{on: boolean, brightness: number, pulse: number, tint: string}>} api
 * @returns {Handlers}
 */
export default function lantern(api) {
  return {
    event({ type, data }) {
      if (type === "action" && data.action === "toggle") api.setProperty("on", !api.property("on"));
    },

    tick() {
      const [on, pulse, tint] = [api.property("on"), api.property("pulse"), api.property("tint")];
      const swing = pulse ? 0.75 + 0.25 * Math.sin(2 * Math.PI * pulse * api.time) : 1;
      const glow = on ? api.property("brightness") * swing : 0;
      api.patch("self", { material: { emissive: tint, glow } });
      if (api.part("light")) {
        // A light with a glow of 0 shines at 1.
        api.patch("light", { visible: on, material: { color: tint, glow: Math.max(glow, 0.001) } });
      }
    },
  };
}
