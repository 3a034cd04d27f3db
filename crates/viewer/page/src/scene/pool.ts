/** Shares costly things by key, and frees each a while after its last user has let go. */

/** Long enough that an edit which swaps one look for a like one loads and compiles nothing. */
const LINGER_MS = 2000;

/** What someone has taken, to be given back all at once. */
export class Holdings {
  #releases: (() => void)[] = [];
  #released = false;

  /** Whatever is added after the release, by a load that ends late, is given back at once. */
  add(release: () => void): void {
    if (this.#released) release();
    else this.#releases.push(release);
  }

  release(): void {
    this.#released = true;
    for (const release of this.#releases.splice(0)) release();
  }
}

export class Pool<T> {
  #entries = new Map<string, { value: T; users: number; own: Holdings }>();
  #sweep?: ReturnType<typeof setTimeout>;

  /** `make` adds to `own` whatever must be done when the value is freed. */
  take(key: string, holder: Holdings, make: (own: Holdings) => T): T {
    let entry = this.#entries.get(key);
    if (!entry) {
      const own = new Holdings();
      entry = { value: make(own), users: 0, own };
      this.#entries.set(key, entry);
      // A load that failed is tried again by the next to want it.
      if (entry.value instanceof Promise) entry.value.catch(() => this.#discard(key, own));
    }
    const taken = entry;
    taken.users += 1;
    holder.add(() => {
      taken.users -= 1;
      if (!taken.users) this.#sweep ??= setTimeout(() => this.#free(), LINGER_MS);
    });
    return taken.value;
  }

  #free(): void {
    this.#sweep = undefined;
    for (const [key, { users, own }] of this.#entries) if (!users) this.#discard(key, own);
  }

  #discard(key: string, own: Holdings): void {
    if (this.#entries.get(key)?.own === own) this.#entries.delete(key);
    own.release();
  }
}
