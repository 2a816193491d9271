import { Document, isScalar, visit } from 'yaml';
import type { ConversationTest, Expectation, TestStep } from '../../../shared/admin/tests.js';
import type { StandIn, StandIns } from '../../../shared/admin/trials.js';
import type { CardPart } from '../../../shared/cards.js';
import type { RuleConfig } from '../../../shared/config/rules.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Json } from '../../../shared/json.js';
import { cardsOf, type Message } from '../../../shared/messages.js';
import { shorten } from '../../../shared/words.js';
import type { TurnRecord } from '../../conversations/conversation.js';
import { isRuling, type StepRecord } from '../../conversations/journal/step-record.js';
import { secretsOf } from '../../conversations/search/message-texts.js';
import { HAND_OFF_TOOL } from '../../tools/local/local-tools.js';
import { trialTurnOf } from '../trials/trial-turns.js';
import { Mask } from './mask.js';

const MAX_TURNS = 40;
const NAME_CHARS = 80;
const FLOW_CHARS = 45;
const HEADING = ` From a real conversation, so it expects what
 happened. Masking can miss a detail: read it.`;

export interface Exchange {
  turn: TurnRecord;
  reply: Message;
}

/** A test, as YAML, that repeats a conversation up to its hand-off. What tools answered then becomes its stand-ins. */
export function testFrom(exchanges: Exchange[], rules: RuleConfig[]): string {
  const spoken = exchanges.filter(({ turn }) => turn.input.text.trim()).slice(0, MAX_TURNS);
  const user = spoken.at(-1)?.turn.user;
  if (!user) throw new FoyerError('conflict', 'The assistant has not answered a message in this conversation.');
  const all = spoken.flatMap((exchange) => stepsOf(exchange, rules));
  const recorded = all.slice(0, all.findIndex(({ expect }) => expect?.handoff) + 1 || undefined);

  const secrets = spoken.flatMap(({ reply }) => secretsOf(reply));
  const mask = new Mask(user, JSON.parse(JSON.stringify(recorded.map(contentOf))), secrets);
  const steps = recorded.map((step) => maskedStep(step, mask));
  const { id, name, email, attributes } = user;
  const profile = { id, name, email, attributes: Object.keys(attributes).length > 0 ? attributes : undefined };
  const test: ConversationTest = {
    name: shorten((steps[0]?.say ?? '').replace(/\s+/g, ' '), NAME_CHARS),
    user: user.signedIn ? mask.apply(JSON.parse(JSON.stringify(profile))) : undefined,
    tools: hoistStandIns(steps),
    steps,
  };
  return yamlOf(test);
}

/** The message, and then a step for each card that was answered. Each has the stretch of the journal that followed it. */
function stepsOf({ turn, reply }: Exchange, rules: RuleConfig[]): TestStep[] {
  const steps: TestStep[] = [];
  let move: TestStep = { say: turn.input.text.trim() };
  let stretch: StepRecord[] = [];
  const close = (ending: Expectation): void => {
    const expect = { ...expectationOf({ ...turn, steps: stretch }, steps.length === 0), ...ending };
    steps.push({ ...move, tools: standInsOf(stretch, rules), expect });
    stretch = [];
  };
  for (const step of turn.steps.toSorted((a, b) => a.after - b.after || a.startedAt - b.startedAt)) {
    const card = step.kind === 'card' ? cardsOf(reply).find(({ id }) => id === step.value?.cardId) : undefined;
    stretch.push(step);
    if (!card || card.kind === 'page') continue;
    close({ card: card.kind });
    const next = answerTo(card);
    if (!next) return steps;
    move = next;
  }
  const cited = reply.parts.flatMap((part) => (part.type === 'sources' ? part.sources : []));
  const source = cited.find(({ documentId }) => !documentId.startsWith('file:'))?.documentId;
  const error = reply.parts.find((part) => part.type === 'error' && part.code === 'sign_in_required');
  close({ source, card: 'none', error: error && 'sign_in_required' });
  return steps;
}

function answerTo(card: CardPart): TestStep | undefined {
  if (card.status !== 'accepted' && card.status !== 'declined') return undefined;
  const isYes = card.status === 'accepted';
  if (card.kind === 'approval' && !card.withdrawn) return { decide: isYes ? 'approve' : 'decline' };
  return { answer: isYes ? (card.values ?? 'accept') : 'decline' };
}

/** A model may look things up in many ways, so only an action's arguments are held to. */
function expectationOf(turn: TurnRecord, isFirst: boolean): Expectation {
  const { agents, calls: made, refusals } = trialTurnOf(turn);
  const calls = made
    .filter(({ tool }) => tool !== HAND_OFF_TOOL)
    .map(({ tool, arguments: args, isRead }) => (isRead ? tool : { tool, arguments: args }));
  const some = <Entry>(list: Entry[]): Entry[] | undefined => (list.length > 0 ? [...new Set(list)] : undefined);
  return {
    agent: isFirst ? (agents.length === 1 ? agents[0] : some(agents)) : undefined,
    calls: some(calls),
    refused_by: some(refusals.filter(({ error }) => !error).map(({ rule }) => rule)),
    handoff: made.some(({ tool }) => tool === HAND_OFF_TOOL) || undefined,
  };
}

function standInsOf(steps: StepRecord[], rules: RuleConfig[]): StandIns | undefined {
  const standIns = new Map<string, StandIn[]>();
  const add = (tool: string, standIn: StandIn): void => {
    const known = standIns.get(tool) ?? [];
    if (!known.some(({ when }) => JSON.stringify(when) === JSON.stringify(standIn.when)))
      standIns.set(tool, [...known, standIn]);
  };
  for (const { kind, call, value } of steps.filter((step) => step.call !== undefined)) {
    if (!value || call.tool === HAND_OFF_TOOL) continue;
    const when = kind === 'read' && Object.keys(call.arguments).length > 0 ? call.arguments : undefined;
    if (value.status === 'done') add(call.tool, { when, result: value.result });
    if (value.status === 'refused') add(call.tool, { when, error: value.reason || 'Refused.' });
  }
  // The journal has what a rule's lookup gave, and not its arguments.
  for (const { rule, facts } of steps.filter(isRuling).flatMap(({ value }) => value?.verdicts ?? [])) {
    for (const [name, { tool, for_each }] of Object.entries(rules.find((one) => one.name === rule)?.facts ?? {})) {
      const result = facts[name];
      if (result !== undefined && !for_each) add(tool, { result });
    }
  }
  const entries = [...standIns].map(([tool, list]) => [tool, list.length === 1 ? list[0] : list]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Moves each tool's first stand-in to the top, where it also covers the preview before it. A step keeps only what changed. */
function hoistStandIns(steps: TestStep[]): StandIns | undefined {
  const first: StandIns = {};
  const inForce = new Map<string, string>();
  for (const step of steps) {
    const changed = Object.entries(step.tools ?? {}).filter(([tool, standIn]) => {
      const earlier = inForce.get(tool);
      inForce.set(tool, JSON.stringify(standIn));
      if (earlier === undefined) first[tool] = standIn;
      return earlier !== undefined && earlier !== inForce.get(tool);
    });
    step.tools = changed.length > 0 ? Object.fromEntries(changed) : undefined;
  }
  return inForce.size > 0 ? first : undefined;
}

/** What came from the customer or a tool, apart from the test's own words and the config's names. */
function contentOf({ say, answer, tools = {}, expect }: TestStep): unknown[] {
  const calls = [expect?.calls ?? []].flat().map((call) => typeof call === 'object' && call.arguments);
  return [say, typeof answer === 'object' && answer, Object.values(tools), calls];
}

function maskedStep({ say, answer, decide, tools, expect }: TestStep, mask: Mask): TestStep {
  const masked = <Value>(value: Value): Value => (value === undefined ? value : mask.apply(value as Value & Json));
  const standIn = ({ when, result, error }: StandIn): StandIn => ({
    when: masked(when),
    result: masked(result),
    error: masked(error),
  });
  const standIns = Object.entries(tools ?? {}).map(([tool, given]) => [
    tool,
    Array.isArray(given) ? given.map(standIn) : standIn(given),
  ]);
  const calls =
    expect?.calls &&
    [expect.calls]
      .flat()
      .map((call) => (typeof call === 'string' ? call : { ...call, arguments: masked(call.arguments) }));
  return {
    say: masked(say),
    answer: typeof answer === 'object' ? masked(answer) : answer,
    decide,
    tools: tools && Object.fromEntries(standIns),
    expect: { ...expect, calls },
  };
}

/** What is short goes on one line, as a person would write it. */
function yamlOf(test: ConversationTest): string {
  const document = new Document(JSON.parse(JSON.stringify(test)));
  document.commentBefore = HEADING;
  visit(document, {
    Pair(_, { key, value }) {
      const isSteps = isScalar(key) && key.value === 'steps';
      if (
        !isSteps &&
        value &&
        typeof value === 'object' &&
        'items' in value &&
        JSON.stringify(value).length < FLOW_CHARS
      )
        Object.assign(value, { flow: true });
    },
  });
  return document.toString({ lineWidth: 110 });
}
