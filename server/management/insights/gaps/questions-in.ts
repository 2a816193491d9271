import type { GapQuestion, GapReason } from '../../../../shared/admin/insights.js';
import { foldedText } from '../../../platform/text/words.js';
import { asksForHelp, type Exchange, type Line, receptionOf, type Story } from '../outcomes/story.js';
import { isQuestion, remarkIn, substanceOf, withoutAskingForPerson } from '../outcomes/wording.js';

/** So that one customer does not fill the list. */
const MAX_QUESTIONS = 20;
const MAX_STAFF_REPLIES = 3;

export interface FoundQuestion extends Omit<GapQuestion, 'conversationId' | 'at'> {
  messageId: string;
  at: Date;
}

/** The questions of one conversation that found no answer, were rated down, or went to a person. */
export function questionsIn(story: Story): FoundQuestion[] {
  const found = new Map<string, FoundQuestion>();
  const note = (line: Line | undefined, reason: GapReason): FoundQuestion | undefined => {
    const text = line && ownWords(line);
    if (!line || !text) return undefined;
    // A question that is asked again counts once.
    const key = foldedText(text);
    const question = found.get(key) ?? {
      messageId: line.id,
      text,
      at: new Date(line.at),
      reasons: [],
      staffReplies: [],
    };
    if (line.kind === 'exchange' && line.agent) question.agent = line.agent;
    if (!question.reasons.includes(reason)) question.reasons.push(reason);
    found.set(key, question);
    return question;
  };

  const { exchanges } = story;
  for (const [index, { verdict, feedback }] of exchanges.entries()) {
    const isUnanswered = verdict === 'unknown' || verdict === 'doubtful';
    if (isUnanswered && receptionOf(exchanges, index) !== 'helped') note(openerOf(exchanges, index), 'no_answer');
    if (verdict !== 'complaint' && feedback?.rating !== 'down') continue;
    const question = note(openerOf(exchanges, index), 'rated_down');
    if (question && feedback?.comment) question.comment = feedback.comment;
  }
  for (const handoff of handoffsIn(story)) {
    const replies = handoff.during.filter(({ kind, text }) => kind === 'staff' && substanceOf(text) > 0);
    // "How can I help?" is no answer, and gives way to what is.
    const answers = replies.filter(({ text }) => !isQuestion(text) || substanceOf(text) > 12);
    const kept = (answers.length > 0 ? answers : replies).slice(0, MAX_STAFF_REPLIES);
    note(questionBehind(handoff), 'handed_off')?.staffReplies.push(
      ...kept.map((line) => ({ text: line.text, ...('author' in line && line.author && { author: line.author }) })),
    );
  }
  return [...found.values()].slice(-MAX_QUESTIONS);
}

/** What a line asks, if anything, apart from asking for a person. */
function ownWords(line: Line): string | undefined {
  if (line.kind === 'staff' || (line.kind === 'exchange' && (line.isPressed || !asksForHelp(line)))) return undefined;
  const text = withoutAskingForPerson(line.text).trim();
  return text && !remarkIn(text) && /\p{L}{2}/u.test(text) ? text : undefined;
}

/** The message that began the request which the exchange at `index` belongs to. */
function openerOf(exchanges: Exchange[], index: number): Exchange | undefined {
  return exchanges.slice(0, index + 1).findLast((exchange, at) => {
    const isDetail = exchanges[at - 1]?.verdict === 'asked' && substanceOf(exchange.text) <= 3;
    return !isDetail && ownWords(exchange) !== undefined;
  });
}

interface Handoff {
  before: Exchange[];
  /** From the request for a person, where that was a message, until the assistant is back. */
  during: Line[];
}

function handoffsIn(story: Story): Handoff[] {
  const handoffs: Handoff[] = [];
  let current: Handoff = { before: [], during: [] };
  const hasBegun = (): boolean => current.during.some(({ kind }) => kind !== 'customer');
  for (const line of story.lines) {
    if (line.kind !== 'exchange' || line.verdict === 'person') {
      current.during.push(line);
      continue;
    }
    if (hasBegun()) handoffs.push(current);
    current = { before: hasBegun() ? [] : current.before, during: [] };
    current.before.push(line);
  }
  // The button for a person leaves no message.
  if (hasBegun() || (story.wentToPerson && handoffs.length === 0)) handoffs.push(current);
  return handoffs;
}

/** What the assistant had just failed at; or else what the customer first told staff; or else their last question. */
function questionBehind({ before, during }: Handoff): Line | undefined {
  const last = openerOf(before, before.length - 1);
  const wentBadly = ({ verdict, feedback }: Exchange): boolean =>
    ['unknown', 'doubtful', 'failed', 'complaint'].includes(verdict) || feedback?.rating === 'down';
  if (last && before.slice(before.indexOf(last)).some(wentBadly)) return last;
  // Once staff have spoken, the customer is mostly answering them.
  const staffAt = during.findIndex(({ kind }) => kind === 'staff');
  const told = last && staffAt >= 0 ? during.slice(0, staffAt) : during;
  return told.find((line) => substanceOf(ownWords(line) ?? '') >= 3) ?? last;
}
