import { isRecord } from '../../shared/json.js';

/** A record in Web Storage that goes on in memory when storage is blocked, full or holds junk. */
export class Stored<Shape extends Record<string, string | number | boolean>> {
  #value: Shape;
  #inMemory = false;

  /** `blank` gives each field's type and default. */
  constructor(
    private readonly area: 'localStorage' | 'sessionStorage',
    private readonly key: string,
    private readonly blank: Shape,
  ) {
    this.#value = blank;
  }

  read(): Shape {
    if (this.#inMemory) return this.#value;
    try {
      const found: unknown = JSON.parse(window[this.area].getItem(this.key) ?? '{}');
      const fields = Object.entries(isRecord(found) ? found : {});
      const sound = fields.filter(([name, value]) => typeof value === typeof this.blank[name]);
      this.#value = { ...this.blank, ...Object.fromEntries(sound) };
    } catch {
      // What was last known stands.
    }
    return this.#value;
  }

  /** Touches storage only if something differs, and leaves no key behind for a blank record. */
  write(fields: Partial<Shape>): void {
    const before = JSON.stringify(this.read());
    this.#value = { ...this.#value, ...fields };
    const after = JSON.stringify(this.#value);
    if (after === before) return;
    try {
      if (after === JSON.stringify(this.blank)) window[this.area].removeItem(this.key);
      else window[this.area].setItem(this.key, after);
    } catch {
      this.#inMemory = true;
    }
  }

  clear(): void {
    this.write(this.blank);
  }
}
