// `console`, and the report of rejections that nothing handled.

/** @param {unknown} value */
function show(value) {
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value instanceof Map || value instanceof Set ? [...value] : value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/** @typedef {(text: string) => void} Write */

/**
 * @param {Write} log
 * @param {Write} warn
 * @param {Write} error
 */
export default function installConsole(log, warn, error) {
  /** @type {Map<unknown, unknown>} */
  const unhandled = new Map();

  /** @param {Write} write */
  function method(write) {
    return (/** @type {unknown[]} */ ...values) => write(values.map(show).join(" ").toWellFormed());
  }

  const console = {
    log: method(log),
    info: method(log),
    debug: method(log),
    dir: method(log),
    table: method(log),
    trace: method(log),
    warn: method(warn),
    error: method(error),
    assert(/** @type {unknown} */ holds, /** @type {unknown[]} */ ...values) {
      if (!holds) console.error("Assertion failed:", ...values);
    },
  };
  Object.assign(globalThis, { console });

  return {
    /** @type {(promise: unknown, reason: unknown, handled: boolean) => void} */
    rejected(promise, reason, handled) {
      if (handled) unhandled.delete(promise);
      else unhandled.set(promise, reason);
    },
    flush() {
      for (const reason of unhandled.values()) console.error("Unhandled rejection:", reason);
      unhandled.clear();
    },
  };
}
