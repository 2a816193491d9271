import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import { admitted, type Field, type FieldKind } from './fields.js';

/** Stands where a value was taken out, so that no word serves twice and no phrase runs across the gap. */
export const GAP = '¦';

/** A call's arguments while they are being picked out of a message. */
export class Draft {
  readonly values = new Map<Field, Json>();
  /** The message with the values so far blanked out, each character in its place. */
  rest: string;

  constructor(
    readonly text: string,
    readonly fields: Field[],
  ) {
    this.rest = text;
  }

  /** Unfilled fields of these kinds, required ones first. */
  open(...kinds: FieldKind[]): Field[] {
    const open = this.fields.filter((field) => !this.values.has(field) && kinds.includes(field.kind));
    return open.sort((a, b) => Number(b.required) - Number(a.required));
  }

  offer(field: Field, value: Json | undefined): boolean {
    const fit = value === undefined ? undefined : admitted(field, value);
    if (fit !== undefined) this.values.set(field, fit);
    return fit !== undefined;
  }

  /** Offers each match of `pattern`, by its first group if it has one, and blanks out the one that fits. */
  take(field: Field, pattern: RegExp, read: (text: string) => Json | undefined = (text) => text): boolean {
    for (const match of this.rest.matchAll(new RegExp(pattern, `${pattern.flags.replace('g', '')}g`))) {
      const found = match.slice(1).find((group) => group !== undefined) ?? match[0];
      if (!this.offer(field, read(found.trim()))) continue;
      this.blank(match.index, match[0].length);
      return true;
    }
    return false;
  }

  blank(start: number, length: number): void {
    this.rest = this.rest.slice(0, start) + GAP.repeat(length) + this.rest.slice(start + length);
  }

  toArguments(): JsonObject {
    const root: JsonObject = {};
    for (const field of this.fields) {
      const value = this.values.get(field);
      if (value === undefined) continue;
      let parent = root;
      for (const key of field.path.slice(0, -1)) {
        const known = Object.hasOwn(parent, key) ? parent[key] : undefined;
        const child = isJsonObject(known) ? known : {};
        parent[key] = child;
        parent = child;
      }
      parent[field.name] = field.many && !Array.isArray(value) ? [value] : value;
    }
    return root;
  }
}

/** A field's name as a customer would type it, for use inside a regular expression. */
export function labelPattern({ label }: Field): string {
  return label.replaceAll(' ', '[ _-]?') || '(?!)';
}
