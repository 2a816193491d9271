import type { ConversationOutcome, ConversationQuery } from 'foyer-chat/admin';
import { nothing } from 'lit';
import { humanise } from '../../../shared/words.js';
import { badge, type Tone } from '../ui/pieces.js';
import type { Series } from './chart.js';

/** Names the conversations behind one figure of the overview. It travels in the address of the list that shows them. */
export type Figure = Pick<ConversationQuery, 'outcome' | 'agent' | 'having' | 'firstDay' | 'lastDay'>;

interface Look {
  id: ConversationOutcome;
  label: string;
  about: string;
  color: Series['color'];
  tone: Tone;
}

export const OUTCOMES: Look[] = [
  { id: 'confirmed', label: 'Confirmed', about: 'Said that it helped', color: 'good', tone: 'good' },
  { id: 'assumed', label: 'Assumed', about: 'Left after an answer', color: 'fair', tone: 'good' },
  { id: 'handed_off', label: 'Handed off', about: 'Went to a person', color: 'main', tone: 'info' },
  { id: 'unanswered', label: 'Unanswered', about: 'No good answer', color: 'bad', tone: 'bad' },
  { id: 'abandoned', label: 'Abandoned', about: 'Left midway', color: 'warm', tone: 'warn' },
  { id: 'open', label: 'In progress', about: 'May still go on', color: 'idle', tone: 'plain' },
];

export const OUTCOME_CHOICES: [NonNullable<Figure['outcome']>, string][] = [
  ['any', 'All but greetings'],
  ['resolved', 'Resolved'],
  ...OUTCOMES.map((look): [ConversationOutcome, string] => [look.id, fullLabel(look)]),
];

const HAVING: [NonNullable<Figure['having']>, string][] = [
  ['actions', 'With an action done'],
  ['refusals', 'With a rule refusal'],
  ['tokens', 'With tokens used'],
  ['toolFailures', 'With a tool failure'],
  ['firstReply', 'With a reply'],
  ['up', 'With a good rating'],
  ['down', 'With a bad rating'],
  ['rating', 'With a rating'],
];

function fullLabel({ label, tone }: Look): string {
  return tone === 'good' ? `Resolved, ${label.toLowerCase()}` : label;
}

export function agentLabel(agent: string): string {
  return agent === '-' ? 'No agent' : humanise(agent);
}

export function dayLabel(date: string): string {
  return new Date(date).toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
}

export function figureIn(query: URLSearchParams): Figure {
  return {
    outcome: OUTCOME_CHOICES.find(([id]) => id === query.get('outcome'))?.[0],
    having: HAVING.find(([id]) => id === query.get('having'))?.[0],
    agent: query.get('agent') || undefined,
    firstDay: query.get('firstDay') || undefined,
    lastDay: query.get('lastDay') || undefined,
  };
}

/** The parts of a figure other than its outcome, each with the change to the address that removes it. */
export function figureFilters({
  agent,
  having,
  firstDay,
  lastDay,
}: Figure): { label: string; without: Record<string, string> }[] {
  const days = [...new Set([firstDay, lastDay])].flatMap((date) => (date ? [dayLabel(date)] : [])).join(' – ');
  const filters: [string | undefined, Record<string, string>][] = [
    [agent && agentLabel(agent), { agent: '' }],
    [HAVING.find(([id]) => id === having)?.[1], { having: '' }],
    [days, { firstDay: '', lastDay: '' }],
  ];
  return filters.flatMap(([label, without]) => (label ? [{ label, without }] : []));
}

/** A hand-off has a badge of its own, which says more. */
export function outcomeBadge(outcome: ConversationOutcome | undefined): unknown {
  const look = OUTCOMES.find(({ id }) => id === outcome && id !== 'handed_off');
  return look ? badge(look.tone, fullLabel(look)) : nothing;
}
