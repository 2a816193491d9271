import { isRecord } from '../../shared/json.js';
import type { Area } from '../loader/tenure.js';
import { Shelf } from './shelf.js';

/** One record on a `Shelf`, whose fields are each read as their default if they hold junk. */
export class Stored<Shape extends Record<string, string | number | boolean>> {
  readonly #shelf: Shelf<Partial<Shape>>;
  readonly #blank: Shape;

  /** `blank` gives each field's type and default. */
  constructor(area: Area, key: string, blank: Shape) {
    this.#shelf = new Shelf(area, key, isRecord);
    this.#blank = blank;
  }

  read(): Shape {
    const fields = Object.entries(this.#shelf.get('') ?? {});
    const sound = fields.filter(([name, value]) => typeof value === typeof this.#blank[name]);
    return { ...this.#blank, ...Object.fromEntries(sound) };
  }

  /** Touches storage only if something differs, and leaves no key behind for a blank record. */
  write(fields: Partial<Shape>): void {
    const before = this.read();
    const after = { ...before, ...fields };
    if (JSON.stringify(after) === JSON.stringify(before)) return;
    if (JSON.stringify(after) === JSON.stringify(this.#blank)) this.#shelf.delete('');
    else this.#shelf.set('', after);
  }

  clear(): void {
    this.write(this.#blank);
  }
}
