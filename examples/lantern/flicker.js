export default function flicker(api) {
  return {
    event({ type, data }) {
      if (type === "action" && data.action === "switch") api.setProperty("on", !api.property("on"));
    },

    tick() {
      // The flame wanders towards a new strength each step, and further in a draught.
      const aim = 1 - api.property("draught") * Math.random();
      const strength = 0.6 * (api.state.strength ?? 1) + 0.4 * aim;
      api.state.strength = strength;

      const [visible, color] = [api.property("on"), api.property("color")];
      api.patch("flame", {
        visible,
        material: { emissive: color, glow: 6 * strength },
        transform: { scale: [1, 0.5 + 0.5 * strength, 1] },
      });
      api.patch("light", { visible, material: { color, glow: 0.5 * strength } });
    },
  };
}
