import { isDeepStrictEqual } from 'node:util';
import { cardsOf, type ErrorPart, type Part } from '../../../shared/messages.js';
import { humanise, shorten } from '../../../shared/words.js';
import { isAction, isSecretName } from '../../conversations/call-lines.js';
import type { AgentCall } from '../../conversations/conversation.js';
import { accountWords } from './account-words.js';
import type { Team } from './team.js';
import type { TurnFacts } from './turn-facts.js';

/** Ends the id of a limit's notice whose agent goes on to give its own account. */
export const STOPPED_SHORT = '#stopped-short';
/** Ends the id of the notice that a model ran out of tokens in the middle of its answer. */
export const CUT_OFF = '#cut-off';

const MAX_DETAILS = 2;

/**
 * What was and was not done, for a turn that met a limit and had no model left to say so. It is made from the record
 * of calls, and holds nothing that the customer has not typed or seen.
 */
export function accountOf(parts: Part[], { ledger, input }: TurnFacts, team: Team): string | undefined {
  const errors = parts.filter((part) => part.type === 'error');
  if (!errors.some((error) => needsAccount(error, parts, ledger.calls))) return undefined;
  const words = accountWords(input.context?.locale);
  const cards = cardsOf({ parts });

  const nameOf = ({ agent, tool, arguments: args, secrets }: AgentCall): string => {
    const title = team.get(agent)?.grantedTools.find(({ name }) => name === tool)?.tool.title ?? humanise(tool);
    const hadCard = cards.some((card) => card.tool === tool && isDeepStrictEqual(card.arguments, args));
    const details = Object.entries(args)
      .flatMap(([name, value]) =>
        isSecretName(name) || secrets?.includes(name) || !['string', 'number'].includes(typeof value) ? [] : `${value}`,
      )
      .filter((value) => value.trim() && (hadCard || input.text.includes(value)))
      .slice(0, MAX_DETAILS);
    return literal(details.length > 0 ? `${title} (${details.map((value) => shorten(value, 60)).join(', ')})` : title);
  };
  const namesOf = (isWanted: (call: AgentCall) => boolean): string[] => ledger.calls.filter(isWanted).map(nameOf);
  const unfinished = errors.flatMap(({ subject, code }) =>
    subject && code === 'limit_reached' ? literal(subject) : [],
  );
  return [
    section(
      words.done,
      namesOf(({ outcome }) => outcome === 'done'),
    ),
    section(
      words.unknown,
      namesOf(({ outcome }) => outcome === 'unknown'),
    ),
    section(words.notDone, [
      ...namesOf((call) => isAction(call) && call.outcome !== 'done' && call.outcome !== 'unknown'),
      ...unfinished,
      words.rest,
    ]),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function needsAccount({ code, id }: ErrorPart, parts: Part[], calls: AgentCall[]): boolean {
  const hasActed = calls.some((call) => isAction(call) && call.outcome === 'done');
  if (code === 'budget_exceeded' || id.endsWith(CUT_OFF)) return hasActed;
  // A time-out and a full context both come as a model's failure. "Try again" alone would hide what was done.
  if (code === 'model_failed') return hasActed && (id === 'error' || !parts.some(({ type }) => type === 'text'));
  if (code !== 'limit_reached') return false;
  return !id.endsWith(STOPPED_SHORT) || parts.some((part) => part.type === 'error' && part.code === 'model_failed');
}

function section(heading: string, names: string[]): string {
  const lines = [...new Set(names)].map((name) => {
    const count = names.filter((other) => other === name).length;
    return count > 1 ? `- ${name} × ${count}` : `- ${name}`;
  });
  return lines.length > 0 ? `**${heading}**\n\n${lines.join('\n')}` : '';
}

/** Text that Markdown leaves as it is. */
function literal(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>~&]/g, '\\$&');
}
