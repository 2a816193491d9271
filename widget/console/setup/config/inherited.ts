import type { StoredTenant } from 'foyer-chat/admin';
import { isRecord } from '../../../../shared/json.js';
import { valueAt } from './paths.js';

/** What is in force for a tenant that `extends` another, and that it did not write. Rules are joined, so they are left out. */
export function inheritedBy({ config, overrides }: StoredTenant): unknown {
  return overrides ? without({ ...config, rules: undefined }, overrides) : {};
}

/** `own` over `inherited`. A `null` stands for nothing, and removes what is inherited. */
export function laidOver(inherited: unknown, own: unknown): unknown {
  if (own === undefined) return inherited;
  if (!isRecord(own)) return own ?? undefined;
  const names = Object.keys({ ...(isRecord(inherited) && inherited), ...own });
  return recordOf(names, (name) => laidOver(valueAt(inherited, [name]), valueAt(own, [name])));
}

function without(whole: unknown, own: unknown): unknown {
  if (own === undefined) return whole;
  if (!isRecord(whole) || !isRecord(own)) return undefined;
  return recordOf(Object.keys(whole), (name) => without(whole[name], valueAt(own, [name])));
}

function recordOf(names: string[], read: (name: string) => unknown): Record<string, unknown> {
  return Object.fromEntries(names.map((name) => [name, read(name)]).filter(([, value]) => value !== undefined));
}
