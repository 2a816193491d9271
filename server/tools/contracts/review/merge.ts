import type { ToolDecision } from '../../../../shared/admin/reviews.js';
import { defaultConfirmation } from '../../../../shared/contract.js';
import { canonicalJson } from '../../../../shared/json.js';
import { type Decisions, defined } from './decisions.js';
import { higherConfirmation } from './safeguards.js';

/** What an `mcp_servers` entry said and says now, and what reviewers have made of the first. */
interface Sides<Value> {
  base: Value;
  edited: Value;
  reviewed: Value;
}

/** An edit of an entry changes what it changed, and leaves the rest as the reviewers set it. */
export function mergeDecisions(sides: Sides<Decisions>, toolNames: string[]): Decisions {
  const { base, edited, reviewed } = sides;
  const named = [base, edited, reviewed].flatMap(({ only = [], without, tools }) => [
    ...only,
    ...without,
    ...tools.map(([name]) => name),
  ]);
  const names = [...new Set([...toolNames, ...named])];
  const isOffered = (name: string): boolean =>
    latest(sides, ({ only, without }) => !without.includes(name) && only?.includes(name) !== false);
  const takesNewTools = latest(sides, ({ only }) => only === undefined);
  const tools = names.map((name): [string, ToolDecision] => {
    const of = (side: Decisions): ToolDecision => side.tools.find(([other]) => other === name)?.[1] ?? {};
    return [name, mergeTool({ base: of(base), edited: of(edited), reviewed: of(reviewed) })];
  });
  return {
    ...reviewed,
    floors: edited.floors,
    distrust: edited.distrust,
    only: takesNewTools ? undefined : names.filter(isOffered),
    without: takesNewTools ? names.filter((name) => !isOffered(name)) : [],
    tools: tools.filter(([, decision]) => Object.keys(decision).length > 0),
  };
}

function mergeTool(sides: Sides<ToolDecision>): ToolDecision {
  const { base, edited, reviewed } = sides;
  const settings = Object.keys({ ...base, ...edited, ...reviewed });
  const merged: ToolDecision = defined(
    Object.fromEntries(settings.map((setting) => [setting, latest(sides, (side) => Reflect.get(side, setting))])),
  );
  // A reviewer's waiver for one risk does not stretch to another.
  if (merged.risk && merged.risk !== reviewed.risk && merged.confirmation && !edited.confirmation)
    merged.confirmation = higherConfirmation(merged.confirmation, defaultConfirmation(merged.risk));
  return merged;
}

function latest<Side, Value>({ base, edited, reviewed }: Sides<Side>, read: (side: Side) => Value): Value {
  return read(canonicalJson(read(base)) === canonicalJson(read(edited)) ? reviewed : edited);
}
