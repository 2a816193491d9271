import { isDeepStrictEqual } from 'node:util';
import type { McpServerConfig, TenantConfig } from '../../shared/config/config.js';
import { type Grants, joinGrants } from '../../shared/config/grants.js';
import { isRecord, type JsonObject } from '../../shared/json.js';
import type { Lineage } from '../tools/contracts/registry/lineage.js';
import { excessOf } from './check/check-config.js';
import { Findings, keysOf, quote, valueAt } from './check/findings.js';
import { checkGranted } from './check/granted.js';
import type { Registered } from './check/references.js';
import { mergePatch } from './merge-patch.js';
import { hideKeys, keepHiddenKeys } from './provider-keys.js';

const MAX_TEMPLATES = 5;

/** All that one version of a tenant holds. A template's part is copied in, so a turn reads and pins one thing. */
export interface Draft {
  /** With its providers' keys. */
  config: TenantConfig;
  /** For a tenant with a template: what it wrote itself, with keys hidden. */
  overrides?: JsonObject;
  /** The YAML that a person last saved, without keys. It may be older than the config. */
  text?: string;
  lineage: Lineage;
  ownGrants?: Grants;
  /** With its templates'. Absent: it is not confined. */
  grants?: Grants;
  /** Those of its providers' `base_url`s that the admin did not write. Absent when there are none. */
  staffUrls?: string[];
}

export type Template = Draft & { id: string; version: number };

interface Sources {
  /** The tenant that `extends` names, if there is one. */
  template?: Template;
  earlier?: Draft;
  ownGrants?: Grants;
  registered: Registered;
}

export interface Drafted {
  /** Absent when there is any error. */
  draft?: Draft;
  findings: Findings;
}

export function templateNameIn(written: unknown): string | undefined {
  const name = valueAt(written, ['extends']);
  return typeof name === 'string' ? name : undefined;
}

/** Lays what a tenant wrote over its template, and checks the whole against its grants. */
export function draftOf(id: string, written: unknown, { template, earlier, ownGrants, registered }: Sources): Drafted {
  const excess = excessOf(written);
  const refusal = excess ?? templateProblem(id, templateNameIn(written), template);
  if (refusal) {
    const findings = new Findings();
    findings.error(excess ? [] : ['extends'], refusal);
    return { findings };
  }

  const earlierKeys = earlier ? ownProviders(earlier) : {};
  const own = template && isRecord(written) ? withoutEchoes(written, template.config, earlierKeys) : undefined;
  const ownNames = keysOf(own?.providers);
  // A provider is inherited whole or not at all, so the template's key never follows another URL.
  const inherited = pick(template?.config.providers ?? {}, (name) => !ownNames.includes(name));
  const document = template
    ? patchConfig(hideKeys({ ...template.config, providers: inherited }), own && withRulesOf(template.config, own))
    : written;
  const grants = joinGrants(ownGrants, template?.grants);
  const { config: checked, findings } = checkGranted(document, registered, grants);
  if (!checked) return { findings };
  const { config, errors } = keepHiddenKeys(checked, { ...earlierKeys, ...inherited });
  findings.errors.push(...errors);
  if (errors.length > 0) return { findings };

  const hidden = pick(hideKeys(config).providers, (name) => ownNames.includes(name));
  const providers = isRecord(own?.providers) ? { ...own.providers, ...hidden } : own?.providers;
  const overrides = own && JSON.parse(JSON.stringify({ ...own, providers }));
  // What was ignored may be a secret in the wrong place, and overrides are stored and shown in the clear.
  for (const at of findings.ignored) {
    const parent = valueAt(overrides, at.slice(0, -1));
    if (isRecord(parent)) delete parent[String(at.at(-1))];
  }
  return { draft: { config, overrides, lineage: lineageOf(config, template), ownGrants, grants }, findings };
}

/** Only the admin may point a model at any private address. A URL stays with whoever wrote it first. */
export function staffUrlsOf(draft: Draft, before: (Draft | undefined)[], byTenant = false): string[] | undefined {
  const urlsOf = ({ config }: Draft): string[] =>
    Object.values(config.providers).flatMap(({ base_url }) => base_url ?? []);
  const urls = urlsOf(draft).filter((url) => {
    const known = before.filter((one) => one && urlsOf(one).includes(url));
    return known.length > 0 ? known.some((one) => one?.staffUrls?.includes(url)) : byTenant;
  });
  return urls.length > 0 ? urls : undefined;
}

/** A merge patch on a stored config. `parameters` is stored as `input_schema`, so new parameters replace that. */
export function patchConfig(config: object, patch: unknown): unknown {
  const cleared = ['tools', 'page_tools'].flatMap((map) =>
    keysOf(valueAt(patch, [map]))
      .filter((name) => valueAt(patch, [map, name, 'parameters']) && valueAt(config, [map, name, 'input_schema']))
      .map((name) => ({ [map]: { [name]: { input_schema: null } } })),
  );
  return [...cleared, patch].reduce(mergePatch, config);
}

/** A merge patch on what an heir wrote. An entry of the template is removed by a `null` that stays. */
export function patchOverrides(overrides: object, patch: unknown, template: TenantConfig): unknown {
  const patched = patchConfig(overrides, patch);
  for (const map of ['agents', 'tools', 'page_tools', 'skills'] as const) {
    const entries = valueAt(patched, [map]);
    const removed = keysOf(template[map]).filter((name) => valueAt(patch, [map, name]) === null);
    if (isRecord(entries)) for (const name of removed) entries[name] = null;
  }
  return patched;
}

/** A list replaces, but an heir that writes a rule must not thereby drop its template's. It replaces one by its name. */
function withRulesOf(template: TenantConfig, own: Record<string, unknown>): Record<string, unknown> {
  const rules = own.rules ?? [];
  if (!Array.isArray(rules)) return own;
  const kept = template.rules.filter(({ name }) => !rules.some((rule) => valueAt(rule, ['name']) === name));
  return { ...own, rules: [...rules, ...kept] };
}

function templateProblem(id: string, name: string | undefined, template: Template | undefined): string | undefined {
  if (name === undefined) return undefined;
  const chain = [name, ...(template?.lineage.templates ?? [])];
  if (chain.includes(id))
    return `this would make a circle: ${[id, ...chain.slice(0, chain.indexOf(id) + 1)].join(' extends ')}.`;
  if (!template) return `there is no tenant ${quote(name)}. Put the template first.`;
  return chain.length > MAX_TEMPLATES ? `a tenant has at most ${MAX_TEMPLATES} templates above it.` : undefined;
}

function ownProviders({ config, overrides }: Draft): TenantConfig['providers'] {
  return pick(config.providers, (name) => !overrides || keysOf(overrides.providers).includes(name));
}

/** A provider that is put back as `get` showed it, with the template's hidden key, stays inherited. */
function withoutEchoes(
  written: Record<string, unknown>,
  template: TenantConfig,
  earlierKeys: TenantConfig['providers'],
): Record<string, unknown> {
  const { providers } = written;
  if (!isRecord(providers)) return written;
  const shown = hideKeys(template).providers;
  const isOwn = (name: string): boolean =>
    Object.hasOwn(earlierKeys, name) || !isDeepStrictEqual(providers[name], shown[name]);
  return { ...written, providers: pick(providers, isOwn) };
}

function lineageOf(config: TenantConfig, template: Template | undefined): Lineage {
  if (!template) return { templates: [], inheritedServers: {} };
  const theirs = serversIn(template.config);
  const inherited = [...serversIn(config)]
    .filter(([agentId, entry]) => isDeepStrictEqual(entry, theirs.get(agentId)))
    .map(([agentId]) => [agentId, template.lineage.inheritedServers[agentId] ?? template.id]);
  return { templates: [template.id, ...template.lineage.templates], inheritedServers: Object.fromEntries(inherited) };
}

function serversIn({ agents }: TenantConfig): Map<string, McpServerConfig> {
  return new Map(
    Object.entries(agents).flatMap(([agent, { mcp_servers }]) =>
      mcp_servers.map((entry) => [`${agent}:${entry.name}`, entry] as const),
    ),
  );
}

function pick<Value>(record: Record<string, Value>, keeps: (name: string) => boolean): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([name]) => keeps(name)));
}
