import { type Area, keysIn } from '../loader/tenure.js';

/**
 * Values in Web Storage, each under a key of its own, so that tabs which write at once do not undo each other.
 * It goes on in memory when storage is blocked or full, and ignores junk.
 */
export class Shelf<Value> {
  /** What storage would not take. */
  readonly #overflow = new Map<string, Value>();

  constructor(
    private readonly area: Area,
    readonly prefix: string,
    private readonly isSound: (value: Partial<Value>) => unknown,
  ) {}

  get(name: string): Value | undefined {
    try {
      const value = this.#overflow.get(name) ?? JSON.parse(window[this.area].getItem(this.prefix + name) ?? '');
      return this.isSound(value) ? value : undefined;
    } catch {
      return undefined;
    }
  }

  set(name: string, value: Value): void {
    try {
      window[this.area].setItem(this.prefix + name, JSON.stringify(value));
      this.#overflow.delete(name);
    } catch {
      this.#overflow.set(name, value);
    }
  }

  delete(name: string): void {
    this.#overflow.delete(name);
    try {
      window[this.area].removeItem(this.prefix + name);
    } catch {
      // Blocked storage holds nothing.
    }
  }

  names(): string[] {
    const stored = keysIn(this.area).filter((key) => key.startsWith(this.prefix));
    return [...new Set([...stored.map((key) => key.slice(this.prefix.length)), ...this.#overflow.keys()])];
  }

  values(): Value[] {
    return this.names().flatMap((name) => {
      const value = this.get(name);
      return value === undefined ? [] : [value];
    });
  }

  moveTo(other: Shelf<Value>): void {
    for (const name of this.names()) {
      const value = this.get(name);
      if (value !== undefined) other.set(name, value);
      this.delete(name);
    }
  }
}
