// The `api` that a program is given, and the order of one step.

/**
 * @typedef {object} Host
 * @property {(id: string) => string | undefined} snapshot The JSON of an entity in scope.
 * @property {() => string | undefined} data The JSON of the feed's last good value.
 * @property {(operations: unknown[]) => void} emit Copies operations out, or throws.
 * @property {(text: string) => void} warn Writes to the program's log.
 *
 * @typedef {{time: number, dt: number, params: object, events: object[], dataStatus: object}} Frame
 * @typedef {{tick?: () => unknown, event?: (event: object) => unknown}} Handlers
 */

const { parse, stringify } = JSON;

/**
 * @param {Host} host
 * @param {{advance: (seconds: number) => void, hasTimers: () => boolean}} clock
 * @param {object} state
 * @param {Frame} frame
 */
export default function createDriver(host, clock, state, frame) {
  /** @type {Handlers} */
  let handlers = {};
  /** @type {Map<string, unknown>} Parsed when first asked for, since most never are. */
  const snapshots = new Map();
  /** @type {unknown} */
  let data;
  /** @type {unknown} A broken rule fails the step even if the program catches the error. */
  let broken;

  /** @type {(error: unknown) => never} */
  const fail = (error) => {
    broken ??= error;
    throw error;
  };

  /** @param {string} name */
  const needsFigment = (name) => () =>
    fail(new TypeError(`api.${name} is for Figment behaviours; a world program uses api.emit`));

  const api = Object.freeze({
    get time() {
      return frame.time;
    },
    get dt() {
      return frame.dt;
    },
    get params() {
      return frame.params;
    },
    get state() {
      return state;
    },
    set state(_) {
      throw new TypeError("api.state cannot be replaced; set its fields, as in api.state.n = 1");
    },
    get data() {
      data ??= parse(host.data() ?? "null");
      return data;
    },
    get dataStatus() {
      return frame.dataStatus;
    },
    /** @param {unknown} id */
    get(id) {
      if (typeof id !== "string") return null;
      if (!snapshots.has(id)) snapshots.set(id, parse(host.snapshot(id) ?? "null"));
      return snapshots.get(id);
    },
    /** @param {unknown} operations */
    emit(operations) {
      if (!Array.isArray(operations)) {
        throw new TypeError('api.emit takes an array, as in api.emit([{op: "entity.patch", …}])');
      }
      try {
        host.emit(operations);
      } catch (error) {
        fail(error);
      }
    },

    // A world program belongs to no Figment, so it finds no parts and can write to none.
    self: null,
    part: () => null,
    anchor: () => null,
    property: () => undefined,
    setProperty: needsFigment("setProperty"),
    patch: needsFigment("patch"),
    impulse: needsFigment("impulse"),
    motor: needsFigment("motor"),
    signal: needsFigment("signal"),
  });

  return {
    /** @param {(api: object) => unknown} body */
    async start(body) {
      handlers = checked((await body(api)) ?? {});
      if (!handlers.tick && !handlers.event && !clock.hasTimers()) {
        host.warn("This program will do nothing more. End its source with: return { tick };");
      }
    },
    /** @param {Frame} next */
    async step(next) {
      frame = next;
      data = undefined;
      snapshots.clear();
      clock.advance(frame.time);
      for (const event of frame.events) await handlers.event?.(event);
      await handlers.tick?.();
    },
    /** The state to store, as JSON. */
    finish() {
      if (broken) throw broken;
      return stringify(state);
    },
  };
}

/**
 * @param {{}} result
 * @returns {Handlers}
 */
function checked(result) {
  if (typeof result !== "object") {
    throw new TypeError(`the source must return {tick, event} or nothing, not a ${typeof result}`);
  }
  for (const [key, value] of Object.entries(result)) {
    if (key !== "tick" && key !== "event") {
      throw new TypeError(`the source returned "${key}", but only tick and event are allowed`);
    }
    if (value != null && typeof value !== "function") {
      throw new TypeError(`${key} must be a function`);
    }
  }
  return result;
}
