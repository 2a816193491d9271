import type { Admin, StoredTenant } from 'foyer-chat/admin';
import { differences } from '../../../../shared/differences.js';
import { isRecord } from '../../../../shared/json.js';
import { readYaml } from './config-text.js';
import { HIDDEN } from './key-marks.js';
import { valueAt } from './paths.js';
import { hideKeys } from './secrets.js';
import { rewrite } from './yaml-edit.js';

/** The live config as YAML: the text that was last saved, with all that has changed in other ways since. */
export async function liveText(admin: Admin, stored: StoredTenant): Promise<string> {
  const [kept, plain] = await Promise.all([admin.tenants.text(stored.id), written(admin, stored)]);
  const text = hideKeys(kept, HIDDEN);
  const { value } = readYaml(text);
  if (value === undefined || text === '') return rewrite('', plain);
  if (stored.overrides || valueAt(value, ['extends'])) return rewrite(text, plain);
  const { config: meant = value } = await admin.tenants.check(stored.id, value);
  return rewrite(text, upToDate(value, { meant, live: stored.config, plain }));
}

/** Keeps what was typed wherever it still means what is live, as a default that was spelled out does. */
function upToDate(typed: unknown, { meant, live, plain }: Record<'meant' | 'live' | 'plain', unknown>): unknown {
  if (differences(meant, live).length === 0) return typed;
  if (!isRecord(typed) || !isRecord(live)) return plain;
  const entries = Object.keys({ ...typed, ...(isRecord(plain) && plain) }).map((key) => {
    const at = (value: unknown): unknown => valueAt(value, [key]);
    return [key, upToDate(at(typed), { meant: at(meant), live: at(live), plain: at(plain) })];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** A config as someone would write it: a tenant's own overrides, or else all that is not a default. */
async function written(admin: Admin, { id, config, overrides }: StoredTenant): Promise<unknown> {
  if (overrides) return overrides;
  const least = { agents: { any: { description: '?' } }, rules: [{ name: '?', tools: ['*'], require: true }] };
  const { config: bare } = await admin.tenants.check(id, least);
  if (!bare) return config;
  const agent = { ...bare.agents.any, description: undefined };
  const agents = Object.fromEntries(Object.keys(config.agents).map((name) => [name, agent]));
  const usualRule = { ...bare.rules[0], name: undefined, tools: undefined, require: undefined };
  const rules = config.rules.map((rule) => without(rule, usualRule));
  return without({ ...config, rules }, { ...bare, agents, rules: [] }) ?? {};
}

function without(value: unknown, usual: unknown): unknown {
  if (differences(value, usual).length === 0) return undefined;
  if (!isRecord(value) || !isRecord(usual)) return value;
  const kept = Object.entries(value).map(([key, inner]) => [
    key,
    Object.hasOwn(usual, key) ? without(inner, usual[key]) : inner,
  ]);
  return Object.fromEntries(kept.filter(([, inner]) => inner !== undefined));
}
