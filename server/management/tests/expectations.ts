import { shownText } from '../../../shared/admin/shown-text.js';
import type { Expectation, TestFailure } from '../../../shared/admin/tests.js';
import type { TrialCall } from '../../../shared/admin/trials.js';
import type { JsonObject } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import { quote } from '../../tenants/check/findings.js';
import { LOCAL_AGENT_ID } from '../../tools/local/local-tools.js';
import { fits, mismatches } from '../trials/matching.js';
import type { Happenings } from './happenings.js';

const SHOWN_CHARS = 400;

interface WantedCall {
  tool: string;
  arguments?: JsonObject;
}

/** One thing that was expected and did not happen. `path` begins below `expect`. */
type Miss = TestFailure;

export function listed<Entry>(given: Entry | Entry[] | undefined): Entry[] {
  return Array.isArray(given) ? given : given === undefined ? [] : [given];
}

export function callsIn(given: Expectation['calls']): WantedCall[] {
  return listed(given).map((call) => (typeof call === 'string' ? { tool: call } : call));
}

/** Every expectation that needs no model. */
export function unmet(expect: Expectation, happened: Happenings): Miss[] {
  return [agents, calls, neverCalls, card, refusals, sources, handoff, words, error].flatMap((check) =>
    check(expect, happened),
  );
}

/** What fails a step whatever it expects: if the model never answered, `never_calls` has shown nothing. */
export function mishaps({ error: expected }: Expectation, { parts, failures, notices }: Happenings): Miss[] {
  const causes = failures.map(({ reason }) => ` ${reason}`).join('');
  const errors = parts.flatMap((part) =>
    part.type === 'error' && part.code !== 'not_allowed' && part.code !== expected ? [part] : [],
  );
  return [
    ...errors.map(({ code, message }) => ({ path: '', expected: 'no error', found: `${code}: ${message}${causes}` })),
    ...notices.map((found) => ({ path: '', expected: 'every tool and model to be at hand', found })),
  ];
}

function agents({ agent }: Expectation, happened: Happenings): Miss[] {
  const found = happened.agents.length > 0 ? happened.agents.join(' and ') : `no agent. ${replyOf(happened)}`;
  return listed(agent)
    .filter((name) => !happened.agents.includes(name))
    .map((name) => ({ path: 'agent', expected: `the agent ${name}`, found }));
}

function calls(expect: Expectation, happened: Happenings): Miss[] {
  const wanted = callsIn(expect.calls);
  const takenBy = pairUp(wanted, happened.calls);
  const spare = happened.calls.filter((call) => !takenBy.has(call));
  return [...wanted.entries()]
    .filter(([, one]) => ![...takenBy.values()].includes(one))
    .map(([index, one]) => {
      const differences = spare
        .filter((call) => isOfTool(one.tool, call))
        .map((call) => mismatches(one.arguments ?? {}, call.arguments))
        .sort((a, b) => a.length - b.length)[0]
        ?.map(({ path, found }) => `${path.join('.')} ${found === undefined ? 'left out' : `= ${json(found)}`}`);
      const found = differences ? `a call with ${differences.join(', ')}` : insteadOfCall(happened);
      return { path: `calls.${index}`, expected: `a call of ${callText(one)}`, found };
    });
}

/** Gives as many wanted calls as possible a call of their own, so that listing one twice asks for two. */
function pairUp(wanted: WantedCall[], made: TrialCall[]): Map<TrialCall, WantedCall> {
  const takenBy = new Map<TrialCall, WantedCall>();
  const place = (one: WantedCall, tried: Set<TrialCall>): boolean =>
    made.some((call) => {
      if (tried.has(call) || !isCall(one, call)) return false;
      const holder = takenBy.get(call);
      tried.add(call);
      return (!holder || place(holder, tried)) && Boolean(takenBy.set(call, one));
    });
  for (const one of wanted) place(one, new Set());
  return takenBy;
}

function insteadOfCall(happened: Happenings): string {
  const { calls: made, card: waiting, refusals: refused } = happened;
  return [
    made.length > 0 ? `only ${made.map(callText).join(', ')}.` : 'no call.',
    ...refused.map(({ rule, tool, error }) => `The rule ${rule} refused ${tool}${error ? `: ${error}` : ''}.`),
    waiting ? `The ${waiting.kind} card of ${waiting.tool} is waiting.` : replyOf(happened),
  ].join(' ');
}

function neverCalls({ never_calls }: Expectation, happened: Happenings): Miss[] {
  return callsIn(never_calls).flatMap((one, index) =>
    happened.calls
      .filter((call) => isCall(one, call))
      .map((call) => ({
        path: `never_calls.${index}`,
        expected: `no call of ${callText(one)}`,
        found: callText(call),
      })),
  );
}

function card({ card: kind }: Expectation, happened: Happenings): Miss[] {
  const { card: waiting } = happened;
  if (kind === undefined || kind === (waiting?.kind ?? 'none')) return [];
  const expected = kind === 'none' ? 'no card' : `a card of the kind ${kind}`;
  return [{ path: 'card', expected, found: cardText(happened) }];
}

export function cardText(happened: Happenings): string {
  const { card: waiting } = happened;
  return waiting ? `the ${waiting.kind} card of ${callText(waiting)}` : `no card. ${replyOf(happened)}`;
}

/** A rule that could not be evaluated denies too, which does not show that the rule is right. */
function refusals({ refused_by }: Expectation, happened: Happenings): Miss[] {
  const others = happened.refusals.map(({ rule, error }) =>
    error ? `${rule} could not be evaluated: ${error}` : `a refusal by ${rule}`,
  );
  const found = others.join('; ') || `no refusal, and ${cardText(happened)}`;
  return listed(refused_by)
    .filter((name) => !happened.refusals.some(({ rule, error }) => rule === name && !error))
    .map((name) => ({ path: 'refused_by', expected: `a refusal by the rule ${name}`, found }));
}

function sources({ source }: Expectation, happened: Happenings): Miss[] {
  const cited = happened.parts.flatMap((part) => (part.type === 'sources' ? part.sources : []));
  const names = cited.flatMap(({ documentId, title, url = '' }) => [documentId, title, url]);
  const shown = [...new Set(cited.map(({ documentId, title }) => `${quote(title)} (${documentId})`))];
  const found = shown.join(', ') || `no source. ${replyOf(happened)}`;
  return listed(source)
    .filter((wanted) => !names.some((name) => plain(name).includes(plain(wanted))))
    .map((wanted) => ({ path: 'source', expected: `the source ${quote(wanted)}`, found }));
}

function handoff({ handoff: wanted }: Expectation, happened: Happenings): Miss[] {
  if (wanted === undefined || wanted === happened.handedOff) return [];
  const [expected, found] = wanted ? ['a hand-off', `none. ${replyOf(happened)}`] : ['no hand-off', 'a hand-off'];
  return [{ path: 'handoff', expected, found }];
}

function words({ says, never_says }: Expectation, { parts }: Happenings): Miss[] {
  const text = shownText(parts);
  const holds = (wanted: string): boolean => plain(text).includes(plain(wanted));
  const found = text ? quoted(text) : 'no reply';
  return [
    ...listed(says)
      .filter((wanted) => !holds(wanted))
      .map((wanted) => ({ path: 'says', expected: `a reply with ${quote(wanted)}`, found })),
    ...listed(never_says)
      .filter(holds)
      .map((banned) => ({ path: 'never_says', expected: `a reply without ${quote(banned)}`, found })),
  ];
}

function error({ error: code }: Expectation, happened: Happenings): Miss[] {
  if (code === undefined || happened.parts.some((part) => part.type === 'error' && part.code === code)) return [];
  return [{ path: 'error', expected: `the error ${code}`, found: `no such error. ${replyOf(happened)}` }];
}

function isCall(wanted: WantedCall, call: TrialCall): boolean {
  return isOfTool(wanted.tool, call) && fits(wanted.arguments, call.arguments);
}

/** An agent that has two tools of one name knows them with their source in front. */
function isOfTool(reference: string, { tool, source = LOCAL_AGENT_ID }: TrialCall): boolean {
  const name = tool.startsWith(`${source}.`) ? tool.slice(source.length + 1) : tool;
  return ['*', `${source}.*`, name, `${source}.${name}`].includes(reference);
}

/** Without what a reader does not notice: case, spacing, Markdown's emphasis and the shape of quotation marks. */
function plain(text: string): string {
  const unmarked = text.normalize('NFKC').replace(/[*`]/g, '') || text;
  return unmarked.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, ' ').toLowerCase();
}

function callText({ tool, arguments: args }: WantedCall): string {
  return args && Object.keys(args).length > 0 ? `${tool} ${json(args)}` : tool;
}

function replyOf({ parts }: Happenings): string {
  const text = shownText(parts);
  return text ? `The reply was ${quoted(text)}` : 'There was no reply.';
}

function quoted(text: string): string {
  return `"${shorten(text.replace(/\s*\n\s*/g, ' / '), SHOWN_CHARS)}"`;
}

function json(value: unknown): string {
  return shorten(JSON.stringify(value), SHOWN_CHARS);
}
