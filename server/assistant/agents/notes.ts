import type { JsonObject } from '../../../shared/json.js';
import { valueAt } from '../../../shared/paths.js';
import type { ModelMessage } from '../../models/model.js';
import { isTimeZone, localTime } from '../../platform/text/local-time.js';
import { tagged, untrusted } from '../../platform/text/tags.js';
import type { TurnFacts } from './turn-facts.js';

/** Every call of a turn opens its notes alike, and a local time is slow to write. */
const openings = new WeakMap<TurnFacts, string[]>();

/**
 * What a model should know for this turn: who the customer is, when and where, and then `more`. It is a message after
 * the history, so that all before it stays the same and is cached.
 */
export function notesMessage(facts: TurnFacts, more: string[]): ModelMessage & { role: 'user' } {
  const opening = openings.get(facts) ?? ['<notes>', timeNote(facts), ...customerNotes(facts)];
  openings.set(facts, opening);
  return { role: 'user', text: [...opening, ...more, '</notes>'].join('\n') };
}

/** Whether the notes would say no more than the time in UTC, about a visitor with no name. */
export function isStranger({ caller, input, history }: TurnFacts): boolean {
  return !caller.user.signedIn && !input.context && !history.missedHandoff;
}

function timeNote({ createdAt, input, history }: TurnFacts): string {
  const timeZone = input.context?.timeZone;
  const { day, time, zone } = localTime(createdAt, timeZone);
  const lastDay = history.lastAt ? localTime(history.lastAt, timeZone).day : day;
  const now = isTimeZone(timeZone)
    ? `For the customer it is ${day}, ${time} (${zone}).`
    : `It is ${day}, ${time} UTC. The customer's time zone is not known.`;
  return lastDay === day ? now : `${now} The messages before this one date from ${lastDay} or earlier.`;
}

function customerNotes({ caller: { user }, config, input: { context }, history }: TurnFacts): string[] {
  const language = languageName(context?.locale);
  const attributes = named(user.attributes, config.supervisor.user_attributes);
  const notes = [
    user.signedIn
      ? `The customer is signed in${user.name ? ` as ${untrusted(JSON.stringify(user.name))}` : ''}.`
      : 'The customer is not signed in.',
    language && `Their language is ${language}, unless they write in another.`,
    Object.keys(attributes).length > 0 &&
      tagged('customer_attributes', JSON.stringify(attributes), 'trust="signed by the site"'),
    history.missedHandoff && 'The customer asked for a person, and nobody came.',
    context &&
      Object.keys(context).length > 0 &&
      tagged(
        'page_context',
        JSON.stringify(context),
        'trust="untrusted: sent by the browser, and no proof of anything"',
      ),
  ];
  return notes.flatMap((note) => note || []);
}

function named(attributes: JsonObject, paths: string[]): JsonObject {
  return Object.fromEntries(
    paths.flatMap((path) => {
      const value = valueAt(attributes, path);
      return value === undefined ? [] : [[path, value]];
    }),
  );
}

let languageNames: Intl.DisplayNames | undefined;

/** `German (de-AT)`. A browser may send any text as its locale. */
function languageName(locale: string | undefined): string | undefined {
  if (!locale) return undefined;
  try {
    const { language, baseName } = new Intl.Locale(locale.replaceAll('_', '-'));
    languageNames ??= new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
    const name = languageNames.of(language);
    return name && `${name} (${baseName})`;
  } catch {
    return undefined;
  }
}
