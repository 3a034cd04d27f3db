/**
 * @param {FigmentApi<{running: boolean, speed: number, strength: number}>} api
 * @returns {Handlers}
 */
export default function kinetic(api) {
  return {
    event({ type, data }) {
      if (type !== "action") return;
      if (data.action === "toggle") api.setProperty("running", !api.property("running"));
      if (data.action === "reverse") api.setProperty("speed", -api.property("speed"));
    },

    tick() {
      const speed = api.property("running") ? api.property("speed") : 0;
      const { transform, physics, heldBy } = api.self;
      if (api.params.__figment.joints.motor) {
        api.motor("motor", speed, api.property("strength"));
      } else if (speed && !heldBy && physics?.mode !== "dynamic") {
        const [x, y, z] = transform.rotation;
        api.patch("self", {
          transform: { rotation: [x, (y + speed * api.dt) % (2 * Math.PI), z] },
        });
      }
    },
  };
}
