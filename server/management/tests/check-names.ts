import type { ConversationTest, TestFailure } from '../../../shared/admin/tests.js';
import type { StandIns } from '../../../shared/admin/trials.js';
import type { TenantConfig } from '../../../shared/config/config.js';
import type { Json, JsonObject, JsonSchema } from '../../../shared/json.js';
import { propertiesOf } from '../../assistant/gateway/form-fields.js';
import { type Path, quote, suggest } from '../../tenants/check/findings.js';
import { covers, isNamed, type Source, type SourcedTool, sourceName, toolsIn } from '../../tenants/rules/coverage.js';
import { isLocal } from '../../tools/local/local-tools.js';
import { expectationsOf } from './check-test.js';
import { callsIn, listed } from './expectations.js';

/** What a test names and this config does not have. A slip in `never_calls` would otherwise pass for ever. */
export function unknownNames(test: ConversationTest, config: TenantConfig, sources: Source[]): TestFailure[] {
  const failures: TestFailure[] = [];
  const absent = (at: Path, what: string, name: string, choices: string[]): void => {
    const found = `there is none. ${suggest(name, choices)}`.trim();
    if (!choices.includes(name)) failures.push({ path: at.join('.'), expected: `${what} ${quote(name)}`, found });
  };
  const tools = toolsIn(sources);
  const checkCall = (at: Path, name: string, args: JsonObject = {}, names = covers): void => {
    const meant = tools.filter((found) => names(name, found));
    const spell = ({ tool, source }: SourcedTool): string =>
      name.includes('.') ? `${sourceName(source)}.${tool.name}` : tool.name;
    if (meant.length === 0) absent(at, 'a tool named', name, tools.map(spell));
    const taken = meant.flatMap(({ tool }) => propertiesOf(tool.input_schema));
    for (const [key, value] of taken.length > 0 ? Object.entries(args) : []) {
      absent(at, `an argument of ${name} named`, key, [...new Set(taken.map((one) => one.name))]);
      const faults = taken.filter((one) => one.name === key).map(({ schema }) => whyNever(value, schema));
      const [found] = faults;
      if (found && faults.every(Boolean))
        failures.push({ path: at.join('.'), expected: `${key} to be ${JSON.stringify(value)}`, found });
    }
  };
  const checkStandIns = (at: Path, standIns: StandIns = {}): void => {
    for (const [name, given] of Object.entries(standIns))
      checkCall([...at, name], name, Object.assign({}, ...listed(given).map(({ when }) => when)), isNamed);
  };

  checkStandIns(['tools'], test.tools);
  for (const [index, step] of test.steps.entries()) checkStandIns(['steps', index, 'tools'], step.tools);
  const contractAgents = sources.filter((source) => !source.configured && !isLocal(source)).map(sourceName);
  const agents = [
    ...Object.keys(config.agents),
    ...contractAgents.map((id) => (Object.hasOwn(config.agents, id) ? `${id}-contract` : id)),
    ...(config.handoff.enabled ? ['handoff'] : []),
  ];
  const rules = config.rules.map(({ name }) => name);
  for (const [at, expect] of expectationsOf(test)) {
    for (const agent of listed(expect.agent)) absent([...at, 'agent'], 'an agent named', agent, agents);
    for (const rule of listed(expect.refused_by)) absent([...at, 'refused_by'], 'a rule named', rule, rules);
    for (const key of ['calls', 'never_calls'] as const)
      for (const [index, call] of callsIn(expect[key]).entries())
        checkCall([...at, key, index], call.tool, call.arguments);
  }
  return failures;
}

/** Why no call could have this value, if its schema shows that plainly. */
function whyNever(value: Json, { type, enum: choices }: JsonSchema): string | undefined {
  if (typeof value === 'object') return undefined;
  if (type === 'string' && typeof value !== 'string') return 'it is text. Put it in quotes.';
  // A whole number that is too long to be kept exactly travels as text.
  const isQuoted = typeof value === 'string' && !/^-?\d{16,}$/.test(value);
  if (isQuoted && (type === 'number' || type === 'integer' || type === 'boolean'))
    return `it is ${type === 'boolean' ? 'true or false' : 'a number'}, written without quotes.`;
  if (!Array.isArray(choices) || choices.includes(value)) return undefined;
  return `it never is. ${suggest(String(value), choices.map(String))}`;
}
