// Puts `Date`, `performance` and the timers on the program's clock.

/** @typedef {{due: number, period: number | undefined, run: () => void}} Timer */

/**
 * @param {number} epoch What `Date.now()` reads when the clock is at zero.
 * @param {number} seconds Where the clock stands.
 */
export default function installClock(epoch, seconds) {
  let elapsed = seconds * 1000;
  let lastId = 0;
  /** @type {Map<unknown, Timer>} */
  const timers = new Map();
  const now = () => Math.round(epoch + elapsed);

  /**
   * @param {boolean} repeats
   * @returns {(callback: unknown, delay?: unknown, ...rest: unknown[]) => number}
   */
  function scheduler(repeats) {
    return (callback, delay, ...rest) => {
      if (typeof callback !== "function") throw new TypeError("a timer needs a function to call");
      const wait = Math.max(Number(delay) || 0, 1);
      const period = repeats ? wait : undefined;
      timers.set(++lastId, { due: elapsed + wait, period, run: () => callback(...rest) });
      return lastId;
    };
  }

  /** @param {unknown} id */
  function clear(id) {
    timers.delete(id);
  }

  /** @param {number} limit */
  function dueBy(limit) {
    return [...timers].filter(([, it]) => it.due <= limit).sort(([, a], [, b]) => a.due - b.due);
  }

  /** @param {[unknown, Timer]} entry */
  function fire([id, timer]) {
    if (!timers.has(id)) return;
    if (timer.period) timer.due = Math.max(timer.due + timer.period, elapsed);
    else timers.delete(id);
    timer.run();
  }

  const ProgramDate = new Proxy(Date, {
    apply: (Real) => new Real(now()).toString(),
    construct: (Real, given, As) => Reflect.construct(Real, given.length ? given : [now()], As),
  });
  Date.now = now;
  Date.prototype.constructor = ProgramDate;

  Object.assign(globalThis, {
    Date: ProgramDate,
    performance: { now: () => elapsed, timeOrigin: epoch },
    setTimeout: scheduler(false),
    setInterval: scheduler(true),
    clearTimeout: clear,
    clearInterval: clear,
  });

  return {
    /** @param {number} seconds */
    advance(seconds) {
      elapsed = seconds * 1000;
      if (timers.size > 0) dueBy(elapsed).forEach(fire);
    },
    hasTimers: () => timers.size > 0,
    /**
     * Fires the next timer early, for a step that cannot end without it.
     * @param {number} within Milliseconds.
     */
    hurry(within) {
      const [next] = dueBy(elapsed + within);
      if (next) fire(next);
      return Boolean(next);
    },
  };
}
