// The `api` that a program is given, and the order of one step.

/**
 * @typedef {object} Host
 * @property {(id: string) => string | undefined} snapshot The JSON of an entity in scope.
 * @property {() => string | undefined} data The JSON of the feed's last good value.
 * @property {(operations: unknown[]) => void} emit Copies operations out, or throws.
 * @property {(text: string) => void} warn Writes to the program's log.
 *
 * @typedef {Record<string, string>} Names
 * @typedef {{__figment?: {root: string, parts: Names, joints: Names}}} Params
 * @typedef {{time: number, dt: number, params: Params, events: object[], dataStatus: object}} Frame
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
  /** @type {Map<string, any>} Parsed when first asked for, since most never are. */
  const snapshots = new Map();
  /** @type {Map<string, unknown>} The properties that this step has set. */
  const written = new Map();
  /** The Figment that a behaviour belongs to. A world program has none. */
  const figment = frame.params.__figment;
  /** @type {unknown} */
  let data;
  /** @type {unknown} A broken rule fails the step even if the program catches the error. */
  let broken;

  /** @type {(error: unknown) => never} */
  const fail = (error) => {
    broken ??= error;
    throw error;
  };

  /** @param {unknown} id */
  const get = (id) => {
    if (typeof id !== "string") return null;
    if (!snapshots.has(id)) snapshots.set(id, parse(host.snapshot(id) ?? "null"));
    return snapshots.get(id);
  };

  /** @param {unknown} operations */
  const emit = (operations) => {
    if (!Array.isArray(operations)) {
      throw new TypeError('api.emit takes an array, as in api.emit([{op: "entity.patch", …}])');
    }
    try {
      host.emit(operations);
    } catch (error) {
      fail(error);
    }
  };

  /** @param {string} [name] */
  const partId = (name = "self") => (name === "self" ? figment?.root : own(figment?.parts, name));

  /**
   * Emits an operation on one of the Figment's parts or joints.
   * @type {(method: string, kind: "parts" | "joints", name: string, operation: object) => void}
   */
  const write = (method, kind, name, operation) => {
    if (!figment) {
      fail(new TypeError(`api.${method} is for Figment behaviours; a world program uses api.emit`));
    }
    const id = kind === "parts" ? partId(name) : own(figment.joints, name);
    if (!id) {
      const known = stringify(Object.keys(figment[kind]));
      fail(new RangeError(`api.${method}: ${stringify(name)} is not among its ${kind}, ${known}`));
    }
    emit([{ id, ...operation }]);
  };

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
    get,
    emit,

    get self() {
      return get(partId());
    },
    /** @param {string} [name] */
    part: (name) => get(partId(name)),
    /** @param {string} name */
    anchor: (name) => own(get(partId())?.anchors, name) ?? null,
    /** @param {string} name */
    property: (name) => written.get(name) ?? own(get(partId())?.figment.properties, name)?.value,
    /** @type {(name: string, value: unknown) => void} */
    setProperty(name, value) {
      write("setProperty", "parts", "self", { op: "figment.property", name, value });
      written.set(name, value);
    },
    /** @type {(part: string, patch: object) => void} */
    patch: (part, patch) => write("patch", "parts", part, { op: "entity.patch", patch }),
    /** @type {(part: string, impulse: number[], torque?: number[]) => void} */
    impulse: (part, impulse, torque) =>
      write("impulse", "parts", part, { op: "body.impulse", impulse, torque }),
    /** @type {(joint: string, velocity: number, strength?: number) => void} */
    motor: (joint, velocity, strength) =>
      write("motor", "joints", joint, { op: "joint.motor", velocity, strength }),
    /** @type {(name: string, data?: object) => void} */
    signal: (name, data) => write("signal", "parts", "self", { op: "figment.signal", name, data }),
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
      written.clear();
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

/** @type {(map: Record<string, any> | undefined, name: string) => any} */
const own = (map, name) => (map && Object.hasOwn(map, name) ? map[name] : undefined);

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
