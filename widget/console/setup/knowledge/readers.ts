import type { TenantConfig, TenantConfigPatch } from 'foyer-chat/admin';
import { humanise } from '../../../../shared/words.js';
import { nameFrom } from '../config/paths.js';

/** Where a tenant's first pages and files go. */
export const FIRST_COLLECTION = 'help';

/** The agents that read a namespace. */
export function readersOf({ agents, defaults }: TenantConfig, wanted: string): string[] {
  return Object.keys(agents).filter((name) => namespaceOf({ agents, defaults }, name) === wanted);
}

export function namespaceOf(
  { agents, defaults }: Pick<TenantConfig, 'agents' | 'defaults'>,
  agent: string,
): string | undefined {
  const { namespace, enabled } = { ...defaults.rag, ...agents[agent]?.rag };
  return enabled === false ? undefined : namespace;
}

export function agentTitle({ agents }: TenantConfig, name: string): string {
  return agents[name]?.title ?? humanise(name);
}

/** An agent that answers from one namespace. `site` is what to call its owner. */
export function readerOf(
  namespace: string,
  site = 'this site',
): { description: string; prompt: string; rag: { namespace: string; enabled: true } } {
  return {
    description:
      namespace === FIRST_COLLECTION
        ? `Questions about ${site}, its products, services and policies`
        : `Questions about ${humanise(namespace).toLowerCase()}`,
    prompt: `You help the customers of ${site}. Be brief and friendly. Answer only from the pages that you are given. If they do not have the answer, say so, and do not guess.`,
    rag: { namespace, enabled: true },
  };
}

/** The smallest change that has a namespace read. An agent reads one, so none is taken from what it reads now. */
export function readerFix(config: TenantConfig, namespace: string): { label: string; patch: TenantConfigPatch } {
  const names = Object.keys(config.agents);
  const [only] = names;
  if (only && names.length === 1 && !namespaceOf(config, only))
    return {
      label: `Let ${agentTitle(config, only)} read it`,
      patch: { agents: { [only]: { rag: { namespace, enabled: true } } } },
    };
  return {
    label: 'Add an agent for it',
    patch: { agents: { [nameFrom(namespace, FIRST_COLLECTION, names)]: readerOf(namespace) } },
  };
}
