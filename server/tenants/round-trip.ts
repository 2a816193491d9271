import { differences } from '../../shared/differences.js';
import { isRecord } from '../../shared/json.js';
import { valueAt } from './check/findings.js';
import type { Draft } from './draft.js';

/**
 * An heir's `config`, read with `get`, edited and put back, stands for its overrides with those edits. Taken as written,
 * it would pin every setting of the template, and no later change there would reach the heir.
 */
export function withoutInherited(written: unknown, { config, overrides }: Draft): unknown {
  const hasDefaults = (section: 'limits' | 'supervisor'): boolean =>
    Object.keys(config[section]).every((key) => valueAt(written, [section, key]) !== undefined);
  const isRoundTrip =
    valueAt(written, ['extends']) === config.extends && hasDefaults('limits') && hasDefaults('supervisor');
  if (!overrides || !isRoundTrip) return written;
  return differences(config, written).reduce<unknown>((own, { path }) => {
    // A provider is inherited whole or not at all.
    const at = path[0] === 'providers' ? path.slice(0, 2) : path;
    return withValue(own, at, valueAt(written, at) ?? null);
  }, overrides);
}

function withValue(target: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  return { ...(isRecord(target) && target), [key]: withValue(valueAt(target, [key]), rest, value) };
}
