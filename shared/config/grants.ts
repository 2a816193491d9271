import { z } from 'zod';

const names = z.array(z.string().min(1).max(300)).max(1000).default([]);

/** What a confined tenant may use of the process's own. */
export const grantsSchema = z.strictObject({
  tools: names,
  agents: names,
  strategies: names,
  guardrails: names,
  /** Providers whose key or address is the process's. */
  providers: names,
  /** Private hosts, written as in `allowHosts`. */
  hosts: names,
});

export type Grants = z.output<typeof grantsSchema>;
export type GrantsInput = z.input<typeof grantsSchema>;

/** A tenant is confined if it or a template is, and then has the grants of both. */
export function joinGrants(own: Grants | undefined, inherited: Grants | undefined): Grants | undefined {
  if (!own || !inherited) return own ?? inherited;
  const both = grantsSchema.keyof().options.map((kind) => [kind, [...new Set([...own[kind], ...inherited[kind]])]]);
  return { ...own, ...Object.fromEntries(both) };
}
