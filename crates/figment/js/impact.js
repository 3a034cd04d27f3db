/**
 * @param {FigmentApi<{sensitivity: number, tint: string}, {energy: number}>} api
 * @returns {Handlers}
 */
export default function impact(api) {
  const { state } = api;
  return {
    event({ type, data }) {
      if (type === "collision") {
        const gain = api.property("sensitivity") * Math.max(data.impulse, 0.2);
        state.energy = Math.min((state.energy ?? 0) + gain, 10);
      }
      if (type === "action" && data.action === "excite") state.energy = 8;
    },

    tick() {
      state.energy = Math.max((state.energy ?? 0) - 3 * api.dt, 0);
      api.patch("self", { material: { emissive: api.property("tint"), glow: state.energy } });
    },
  };
}
