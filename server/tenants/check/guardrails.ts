import { z } from 'zod';
import { BUILT_IN_GUARDRAILS } from '../../../shared/config/config.js';
import { type Findings, keysOf, members, type Path, quote, suggest, valueAt } from './findings.js';
import { reportShape } from './shape.js';
import { tidy } from './tidy.js';

/** Every rule of the tenant and of its agents, with its path. */
export function guardrailsIn(document: unknown): [Path, Record<string, unknown>][] {
  const owners = [[], ...keysOf(valueAt(document, ['agents'])).map((name) => ['agents', name])];
  const lists = owners.flatMap((owner) => ['input', 'output'].map((side) => [...owner, 'guardrails', side]));
  return lists.flatMap((at) =>
    members(valueAt(document, at)).map(([index, rule]): [Path, Record<string, unknown>] => [[...at, index], rule]),
  );
}

/** A rule that cannot be enforced as written is an error. A built-in rule's `config` is tidied in place. */
export function checkGuardrails(document: unknown, registered: string[], findings: Findings): void {
  const builtIn = new Map(Object.entries(BUILT_IN_GUARDRAILS));
  for (const [at, rule] of guardrailsIn(document)) {
    if (typeof rule.type !== 'string') continue;
    const schema = builtIn.get(rule.type);
    if (schema) {
      const here = [...at, 'config'];
      rule.config = tidy(rule.config ?? {}, z.toJSONSchema(schema), here, { findings });
      reportShape(schema.safeParse(rule.config).error?.issues ?? [], document, findings, here);
    } else if (!registered.includes(rule.type)) {
      const otherwise = 'Or register a function of that name, or remove the rule if you accept running without it.';
      const fix = suggest(rule.type, [...builtIn.keys(), ...registered], otherwise);
      findings.error([...at, 'type'], `Foyer cannot enforce the guardrail ${quote(rule.type)}. ${fix}`);
    }
  }
}
