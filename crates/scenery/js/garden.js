/**
 * @param {Api<
 *   {streams: {id: string, from: Vector}[], motes: number},
 *   {phase: number, burst: number, aim: number[]}
 * >} api
 * @returns {Handlers}
 */
export default function garden(api) {
  /** @param {string} name */
  const setting = (name) => api.get(`garden.${name}`)?.control?.value ?? 0;

  /**
   * Where a mote is: on an arc from its lily to the seed, winding around that arc in three strands.
   * @type {(index: number, from: Vector, to: number[], phase: number, width: number) => number[]}
   */
  const mote = (index, from, to, phase, width) => {
    const along = (index / api.params.motes + phase) % 1;
    const angle = 2 * Math.PI * (index / 3 + 1.5 * along + phase);
    const radius = width * Math.sin(Math.PI * along);
    const level = along ** 2.5;
    return [
      from[0] + (to[0] - from[0]) * level + radius * Math.cos(angle),
      from[1] + (to[1] - from[1]) * along * (2 - along),
      from[2] + (to[2] - from[2]) * level + radius * Math.sin(angle),
    ].map((metres) => Math.round(metres * 1000) / 1000);
  };

  return {
    event({ type, target }) {
      if (type === "control" && target === "garden.burst") api.state.burst = 1;
    },

    tick() {
      const seed = api.get("garden.seed")?.transform.position;
      if (!seed) return;
      const { state, dt } = api;
      const burst = (state.burst ?? 0) * Math.exp(-1.5 * dt);
      const phase = ((state.phase ?? 0) + 0.12 * dt * (setting("flow") + 4 * burst)) % 1;
      // The streams trail a little behind a seed that is carried.
      const aim = (state.aim ?? seed).map(
        (at, axis) => at + (seed[axis] - at) * Math.min(5 * dt, 1),
      );
      Object.assign(state, { burst, phase, aim });

      const width = 0.35 * setting("spread") + 0.6 * burst;
      for (const { id, from } of api.params.streams) {
        const instances = Array.from({ length: api.params.motes }, (_, index) =>
          mote(index, from, aim, phase, width),
        );
        api.emit([{ op: "entity.patch", id, patch: { geometry: { instances } } }]);
      }
    },
  };
}
