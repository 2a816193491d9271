const PREFIX = 'foyer-draft:';
const KEPT_MS = 7 * 24 * 3600_000;

interface Entry {
  owner: string;
  at: number;
  value: unknown;
}

let owner: string | undefined;
/** This tab's own copy, so that typing in another tab does not change what is on this screen. */
const values = new Map<string, unknown>();
const unstored = new Set<string>();

/** Whether it worked: a browser may forbid storage, or have no room left. */
function withStorage(act: (storage: Storage) => void): boolean {
  try {
    act(localStorage);
    return true;
  } catch {
    return false;
  }
}

function storedKeys(storage: Storage): string[] {
  return Object.keys(storage).filter((key) => key.startsWith(PREFIX));
}

/** Brings back this person's drafts, and deletes anyone else's. Call it at sign-in, before a page is drawn. */
export function openDrafts(person: string): void {
  if (person === owner) return;
  owner = person;
  values.clear();
  unstored.clear();
  withStorage((storage) => {
    for (const key of storedKeys(storage)) {
      const entry: Entry = JSON.parse(storage.getItem(key) ?? '{}');
      if (entry.owner === person && entry.at > Date.now() - KEPT_MS) values.set(key, entry.value);
      else storage.removeItem(key);
    }
  });
}

/** For someone who signs out on purpose. A session that merely ends keeps its drafts. */
export function forgetDrafts(): void {
  owner = undefined;
  values.clear();
  unstored.clear();
  withStorage((storage) => {
    for (const key of storedKeys(storage)) storage.removeItem(key);
  });
}

/** Whether leaving the page would lose something. */
export function hasUnstoredDrafts(): boolean {
  return unstored.size > 0;
}

/** Drafts of one kind, as JSON. They outlive a change of page, a reload and the end of a session, for a week. */
export class Kept<Value> {
  /** `storable` gives what may be written to the browser's storage: the value without its secrets. */
  constructor(
    private readonly kind: string,
    private readonly storable: (value: Value) => Value | undefined = (value) => value,
  ) {}

  get(id: string): Value | undefined {
    // Only `set` writes under this kind.
    return values.get(this.#key(id)) as Value | undefined;
  }

  has(id: string): boolean {
    return values.has(this.#key(id));
  }

  set(id: string, value: Value): void {
    const key = this.#key(id);
    values.set(key, value);
    const safe = this.storable(value);
    const stored =
      owner !== undefined &&
      safe !== undefined &&
      withStorage((storage) => storage.setItem(key, JSON.stringify({ owner, at: Date.now(), value: safe })));
    if (stored) unstored.delete(key);
    else unstored.add(key);
  }

  delete(id: string): void {
    const key = this.#key(id);
    values.delete(key);
    unstored.delete(key);
    withStorage((storage) => storage.removeItem(key));
  }

  #key(id: string): string {
    return `${PREFIX}${this.kind}:${id}`;
  }
}
