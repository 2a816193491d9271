import { isJsonObject, type Json } from '../../../shared/json.js';

export interface Mismatch {
  path: string[];
  wanted: Json;
  found?: Json;
}

/** Where `found` departs from `wanted`. A map may hold more keys than are wanted; a list has the same entries, in order. */
export function mismatches(wanted: Json, found: Json | undefined, path: string[] = []): Mismatch[] {
  if (isJsonObject(wanted) && isJsonObject(found)) {
    return Object.entries(wanted).flatMap(([key, inner]) =>
      mismatches(inner, Object.hasOwn(found, key) ? found[key] : undefined, [...path, key]),
    );
  }
  if (Array.isArray(wanted) && Array.isArray(found) && wanted.length === found.length)
    return wanted.flatMap((inner, index) => mismatches(inner, found[index], [...path, String(index)]));
  return wanted === found ? [] : [{ path, wanted, found }];
}

export function fits(wanted: Json | undefined, found: Json): boolean {
  return wanted === undefined || mismatches(wanted, found).length === 0;
}
