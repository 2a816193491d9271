import type { TenantConfig } from '../../../shared/config/config.js';
import type { Grants } from '../../../shared/config/grants.js';
import { BUILT_IN, spellings } from '../../models/endpoints.js';
import { type CheckedConfig, checkConfig } from './check-config.js';
import { keysOf, type Path, quote, valueAt } from './findings.js';
import { BUILT_IN_STRATEGIES, type Registered } from './references.js';

/** The names that a config may use, of all that the process has. */
export function available(registered: Registered, grants: Grants | undefined): Registered {
  if (!grants) return registered;
  const within = (kind: keyof Registered, free: string[] = []): string[] =>
    registered[kind].filter((name) => free.includes(name) || grants[kind].includes(name));
  return {
    tools: within('tools'),
    agents: within('agents', ['GenericAgent']),
    strategies: within('strategies', BUILT_IN_STRATEGIES),
    guardrails: within('guardrails'),
    providers: within('providers', ['offline', ...grants.providers.flatMap(spellings)]),
  };
}

/** `checkConfig` for a tenant that may be confined. Its suggestions name only what has been granted. */
export function checkGranted(document: unknown, registered: Registered, grants: Grants | undefined): CheckedConfig {
  if (!grants) return checkConfig(document, registered);
  const granted = available(registered, grants);
  // A built-in provider needs no grant from a tenant that brings its own key.
  const ownKeys = keysOf(valueAt(document, ['providers']))
    .flatMap(spellings)
    .filter((name) => spellings(name).some((spelling) => BUILT_IN.has(spelling)));
  const { config, findings } = checkConfig(document, { ...granted, providers: [...granted.providers, ...ownKeys] });
  if (findings.errors.length > 0) {
    const wrongAnyway = new Set(checkConfig(document, registered).findings.errors.map(({ at }) => at.join('.')));
    for (const error of findings.errors.filter(({ at }) => !wrongAnyway.has(at.join('.'))))
      error.message = notGranted(document, error.at);
  }
  // An unknown strategy is only a warning, and its name is kept. A confined tenant must not keep one that may come to exist.
  for (const [at, name] of strategiesIn(config))
    if (!BUILT_IN_STRATEGIES.includes(name) && !grants.strategies.includes(name))
      findings.error(at, notGranted(document, at));
  return findings.errors.length > 0 ? { findings } : { config, findings };
}

function notGranted(document: unknown, at: Path): string {
  const value = valueAt(document, at);
  const name = typeof value === 'string' ? value.replace(/\/.*/s, '') : String(at.at(-1));
  return `${quote(name)} has not been granted to this tenant. The admin grants it with grants.set.`;
}

function strategiesIn(config: TenantConfig | undefined): [Path, string][] {
  return Object.entries(config?.agents ?? {}).flatMap(([agent, { mcp_servers }]) =>
    mcp_servers.map((server, index): [Path, string] => [
      ['agents', agent, 'mcp_servers', index, 'tool_call_strategy'],
      server.tool_call_strategy,
    ]),
  );
}
