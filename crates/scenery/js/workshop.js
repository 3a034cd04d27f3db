/**
 * @param {Api<{ropeHook: Vector, springHook: Vector}, {speed: number}>} api
 * @returns {Handlers}
 */
export default function workshop(api) {
  /** @param {string} name */
  const get = (name) => api.get(`kinetic.${name}`);

  /** @type {(name: string, patch: object) => void} */
  const patch = (name, patch) => api.emit([{ op: "entity.patch", id: `kinetic.${name}`, patch }]);

  /**
   * Joints are not drawn, so a metre-long link is stretched from each hook to its body.
   * @type {(link: string, hook: Vector, body: string) => void}
   */
  const stretch = (link, hook, body) => {
    const frame = get("frame")?.transform.position;
    const end = get(body)?.transform.position;
    if (!frame || !end) return;
    const [x, y, z] = hook.map((at, axis) => at + frame[axis] - end[axis]);
    const length = Math.max(Math.hypot(x, y, z), 0.01);
    const transform = {
      position: [hook[0] - x / 2, hook[1] - y / 2, hook[2] - z / 2],
      rotation: [Math.atan2(z, y), 0, -Math.asin(x / length)],
      scale: [1, Math.min(length, 100), 1],
    };
    patch(link, { transform });
  };

  return {
    event({ type, target }) {
      if (type !== "control" || target !== "kinetic.kick") return;
      api.emit([
        { op: "body.impulse", id: "kinetic.ball", impulse: [-1.4, 0, 0] },
        { op: "body.impulse", id: "kinetic.weight", impulse: [0, -1.8, 0] },
      ]);
    },

    tick() {
      const speed = get("speed")?.control?.value ?? 0;
      if (speed !== api.state.speed) {
        api.emit([{ op: "joint.motor", id: "kinetic.motor", velocity: -speed }]);
        api.state.speed = speed;
      }
      const pull = get("gravity")?.control?.value ? -9.81 : 0;
      for (const body of ["ball", "weight"]) {
        if (get(body)?.physics?.gravity[1] !== pull) {
          patch(body, { physics: { gravity: [0, pull, 0] } });
        }
      }
      stretch("cord", api.params.ropeHook, "ball");
      stretch("coil", api.params.springHook, "weight");
    },
  };
}
