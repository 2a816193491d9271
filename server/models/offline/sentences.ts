import type { Json } from '../../../shared/json.js';
import { CHAT_STAYS_BEHIND } from '../../../shared/page-tools.js';
import { shorten } from '../../../shared/words.js';
import type { Outcome } from '../model.js';
import { isEmpty, reportsFailure } from './findings.js';
import type { SmallTalk } from './utterance.js';

export const NOT_UNDERSTOOD = 'Sorry, I didn’t catch that.';
export const NOTHING_FOUND = 'I couldn’t find anything about that. Try asking in other words.';
export const ASK_A_PERSON = 'I couldn’t find an answer to that. Would you like to ask a person?';
const NO_RESULTS = 'I didn’t find anything.';
export const CLOSEST = 'I’m not sure that this answers your question, but it is the closest I found';
export const MAY_NOT_BE_POSSIBLE = 'I’m not sure that I can do that here.';
export const NO_CHANGES_NOW = 'I can’t make changes right now. Please try again in a few minutes.';
export const OFFER = 'Say “yes” if you’d like me to start.';
export const WHICH_GOODS = 'Which one do you mean? Tell me its name, and I’ll look it up.';
export const LEFT_ALONE = 'All right, I won’t change anything.';

const NO_ABILITIES = 'I’m afraid I can’t help here at the moment.';
const CANNOT_SHOW = 'I looked that up, but I can’t show it here.';
const CANNOT_SHOW_NOW = 'I looked that up, but I can’t show it right now. Please ask again in a few minutes.';
const DID_NOT_WORK = 'That doesn’t seem to have worked. Please check the details.';

/** For the tenant's owner, where a reply falls short because of the config. */
export function adviceOn(reply: string): string | undefined {
  if (reply.includes(NO_ABILITIES))
    return 'The assistant has nothing to offer. Give the tenant an agent with a description, and tools or documents.';
  if (!reply.includes(CANNOT_SHOW)) return undefined;
  return 'A tool’s result could not be shown. With no language model, a tool that reads needs "output_hints".';
}

export interface Finished {
  outcome: Outcome;
  reason?: string;
  explained?: boolean;
  result?: Json;
  /** Absent when the tool is not known. */
  read?: boolean;
  undrawn?: boolean;
  /** It was a call to open a page. */
  opens?: boolean;
  /** It was a call for a person. */
  handsOff?: boolean;
  /** It was a search whose result may not settle what was asked. */
  loose?: boolean;
}

/** Outcomes know by these how a reply fell short, in stored conversations too. So a new wording must be added to the old. */
export function shortfallOf(reply: string): 'unknown' | 'doubtful' | 'failed' | undefined {
  const opensWith = (...sentences: string[]): boolean => sentences.some((sentence) => reply.startsWith(sentence));
  if (opensWith(NOT_UNDERSTOOD, NOTHING_FOUND, ASK_A_PERSON, NO_RESULTS, MAY_NOT_BE_POSSIBLE)) return 'unknown';
  if (opensWith(NO_CHANGES_NOW, CANNOT_SHOW, CANNOT_SHOW_NOW, DID_NOT_WORK)) return 'failed';
  return opensWith(CLOSEST) ? 'doubtful' : undefined;
}

export function smallTalkReply(kind: SmallTalk, abilities: string[], name?: string): string {
  if (kind === 'greeting') return withAbilities(name ? `Hello! I’m ${article(name)}${name}.` : 'Hello!', abilities);
  if (kind === 'thanks') return 'You’re welcome!';
  return kind === 'goodbye' ? 'Goodbye!' : 'All right. Is there anything else I can help with?';
}

export function withAbilities(opening: string, abilities: string[]): string {
  const lines = [...new Set(abilities.map(firstSentence).filter(Boolean))].slice(0, 8).map((line) => `- ${line}`);
  if (lines.length === 0) return `${opening} ${NO_ABILITIES}`;
  return `${opening} Here’s what I can help with:\n\n${lines.join('\n')}`;
}

/** Never repeats a result's content: only the fields that its hints name may reach the browser. */
export function outcomeSentences(calls: Finished[], asFallback: boolean): string {
  // The chat itself says that a person was asked for, or that the team is away.
  const told = calls.filter(({ handsOff, outcome }) => !(handsOff && outcome === 'done'));
  return [...new Set(told.map((call) => sentenceFor(call, asFallback)))].join(' ');
}

function sentenceFor(
  { outcome, reason = '', explained, result, read, undrawn, opens, loose }: Finished,
  asFallback: boolean,
): string {
  switch (outcome) {
    case 'done':
      if (opens && result === CHAT_STAYS_BEHIND) return 'I’ve opened the page, but this chat can’t follow you there.';
      if (opens) return 'I’ve opened the page.';
      if (read === false) return reportsFailure(result) ? DID_NOT_WORK : 'That’s done.';
      if (isEmpty(result) || reportsFailure(result)) return NO_RESULTS;
      if (undrawn) return asFallback ? CANNOT_SHOW_NOW : CANNOT_SHOW;
      if (loose) return `${CLOSEST}.`;
      return read ? 'That’s what I found.' : 'That’s done.';
    case 'refused':
      if (explained) return 'Is there anything else I can help with?';
      if (/^HTTP (?:404|410)\b/.test(reason)) return NO_RESULTS;
      // Where a language model normally answers, reasons were written for it to read, and not for the customer.
      return !asFallback && isSentence(reason.trim())
        ? asSentence(shorten(reason.trim(), 300))
        : 'Sorry, that isn’t possible.';
    case 'invalid':
      return 'I couldn’t do that with the details I have. Please try again with more of them.';
    case 'declined':
      return 'All right, I haven’t done that.';
    case 'dismissed':
      return 'That wasn’t confirmed, so I haven’t done it.';
    case 'failed':
      return 'Sorry, I couldn’t get that just now. Please try again.';
    case 'unknown':
      return 'I couldn’t tell whether that went through. Please check before you try again.';
  }
}

/** A sentence that a tool wrote. A service's own answer, such as a body of JSON or a trace, may hold any field. */
function isSentence(reason: string): boolean {
  return reason !== '' && !/^HTTP \d|[{}<>[\]=\n]|\(MCP error/.test(reason);
}

function article(name: string): string {
  return /\s(?:assistant|bot|helper|concierge)$/i.test(name) && !/^(?:the|your)\s/i.test(name) ? 'the ' : '';
}

function firstSentence(text: string): string {
  return shorten((text.trim().split(/(?<=[.!?])\s|\n/)[0] ?? '').replace(/\.$/, ''), 140)
    .replace(/\bthe (?:customer|user)['’]s(?: own)?/gi, 'your')
    .replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
}

function asSentence(text: string): string {
  return /[.!?…。]$/.test(text) ? text : `${text}.`;
}
