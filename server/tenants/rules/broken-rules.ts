import type { TenantConfig } from '../../../shared/config/config.js';
import type { Finding } from '../../../shared/contract.js';
import { Findings, quote } from '../check/findings.js';
import { bindingsOf } from './bindings.js';
import { checkRules } from './check-rules.js';
import { rulesFor, type Source, toolsIn } from './coverage.js';

/** For a reviewer: what would be wrong with the tenant's rules if `candidate` served, and is not wrong now. */
export function brokenRules(config: TenantConfig, sources: Source[], candidate: Source): Finding[] {
  const isSameAgent = ({ contract }: Source): boolean => contract.agent_id === candidate.contract.agent_id;
  const [before, after] = [new Findings(), new Findings()];
  checkRules(config, sources, before);
  checkRules(config, [...sources.filter((source) => !isSameAgent(source)), candidate], after);
  const added = (kind: 'errors' | 'warnings'): string[] =>
    after[kind]
      .filter(({ at }) => !before[kind].some((known) => known.at.join() === at.join()))
      .map(({ message }) => message);
  const messages = [
    ...added('errors'),
    ...added('warnings'),
    ...lostBindings(config, sources.find(isSameAgent), candidate),
  ];
  return messages.map((message) => ({
    severity: 'warning',
    code: 'breaks_rule',
    message: `This version breaks ${message}`,
  }));
}

/** Under a wildcard, a tool that renames a bound argument would simply stop being bound. */
function lostBindings({ rules }: TenantConfig, serving: Source | undefined, candidate: Source): string[] {
  return toolsIn(serving ? [serving] : []).flatMap((was) => {
    const now = toolsIn([candidate]).find(({ tool }) => tool.name === was.tool.name);
    return rulesFor(rules, was).flatMap((rule) =>
      bindingsOf(rule, was)
        .filter(([name]) => now && !bindingsOf(rule, now).some(([kept]) => kept === name))
        .map(
          ([name]) => `rule ${quote(rule.name)}: ${was.tool.name} no longer has the argument ${quote(name)} to bind.`,
        ),
    );
  });
}
