// Baseline: Rapier compiled to WebAssembly. Times one 60 Hz step with every pose read back.
// Usage: node physics.mjs <plain|simd> <box count>. Prints JSON.
const SETTLING_STEPS = 180;
const TIMED_STEPS = 180;

const [build, boxes] = process.argv.slice(2);
const rapier = build === "simd" ? "@dimforge/rapier3d-simd-compat" : "@dimforge/rapier3d-compat";
/** @type {typeof import("@dimforge/rapier3d-compat")} */
const { ColliderDesc, RigidBodyDesc, World, init } = await import(rapier);
await init();

/** @typedef {[number, number, number]} Triple */

/**
 * Tilted 0.5 m cubes above a walled bin. They never sleep, so every step does full work.
 * @param {number} count
 */
function pile(count) {
  const world = new World({ x: 0, y: -9.81, z: 0 });
  world.timestep = 1 / 60;
  const side = Math.ceil(Math.sqrt(count / 16));
  const wall = side * 0.45 + 0.75;
  /** @type {(half: Triple, at: Triple) => void} */
  const slab = (half, at) => {
    world.createCollider(ColliderDesc.cuboid(...half).setTranslation(...at));
  };
  slab([wall, 0.5, wall], [0, -0.5, 0]);
  for (const at of [-wall, wall]) {
    slab([0.5, 10, wall], [at, 10, 0]);
    slab([wall, 10, 0.5], [0, 10, at]);
  }
  const bodies = Array.from({ length: count }, (_, i) => {
    const [x, y, z] = [i % side, Math.floor(i / side ** 2), Math.floor(i / side) % side];
    const shift = (y % 2) * 0.4 - 0.2 - (side - 1) * 0.45;
    const halfTilt = ((i * 7) % 11) * 0.13;
    const lean = Math.sin(halfTilt) * Math.SQRT1_2;
    const body = world.createRigidBody(
      RigidBodyDesc.dynamic()
        .setTranslation(x * 0.9 + shift, 0.5 + y * 0.9, z * 0.9 + shift)
        .setRotation({ x: lean, y: 0, z: lean, w: Math.cos(halfTilt) })
        .setCanSleep(false),
    );
    world.createCollider(ColliderDesc.cuboid(0.25, 0.25, 0.25), body);
    return body;
  });
  return { world, bodies };
}

const { world, bodies } = pile(Number(boxes));
const poses = new Float32Array(bodies.length * 7);
const times = Array.from({ length: SETTLING_STEPS + TIMED_STEPS }, () => {
  const start = performance.now();
  world.step();
  let at = 0;
  for (const body of bodies) {
    const position = body.translation();
    const rotation = body.rotation();
    poses[at++] = position.x;
    poses[at++] = position.y;
    poses[at++] = position.z;
    poses[at++] = rotation.x;
    poses[at++] = rotation.y;
    poses[at++] = rotation.z;
    poses[at++] = rotation.w;
  }
  return performance.now() - start;
});

const p50Ms = times.slice(SETTLING_STEPS).sort((a, b) => a - b)[TIMED_STEPS / 2];
const meanHeight = bodies.reduce((sum, body) => sum + body.translation().y, 0) / bodies.length;
console.log(JSON.stringify({ p50Ms, meanHeight }));
