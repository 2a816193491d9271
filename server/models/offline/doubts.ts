import { GAP } from './draft.js';

const TO_CLAUSE_END = String.raw`(?:(?! (?:but|so|because|please|instead)\b)(?:[^,;.!?]|[.,](?=\d)))*`;
const EXCEPT = String.raw`(?<=\b(?:any|every|all|whatever|whichever|whenever)\w*,? (?:[\w']+ ){0,3})but|except|other than|apart from|aside from|besides|instead of|rather than|excluding|avoid|neither`;

/** What the customer rules out: "any day but Monday", "the blue one, not A-1". */
export const RULED_OUT = new RegExp(
  String.raw`\b(?:(?:${EXCEPT})\b${TO_CLAUSE_END}(?:, ?\w+(?=,| and\b| or\b)${TO_CLAUSE_END})*|(?<=^|, ?|\b(?:but|just|and) )not\b${TO_CLAUSE_END})`,
  'gi',
);

/** Words that deny a day, a choice or a number, or leave it open. An id stands through them: "I haven't had A-1". */
const UNSETTLED = [
  String.raw`\b(?:not|never|cannot|cant|dont|\w+n['’]t|busy|away|unavailable)\b${TO_CLAUSE_END}`,
  String.raw`\b(?:[\w'’]+ ){1,2}(?:(?:does|do|wo|would|is|are)(?:n['’]?t| not) (?:work|suit|good|possible|ok)|(?:is|are) (?:no good|out|bad|impossible))`,
  String.raw`\b(?:[\w:]+,? ){1,2}or(?: [\w:]+){1,2}`,
];
/** A bound will do for a search. A change needs the value itself. */
const BOUND = String.raw`(?<!day )\b(?:before|after(?! that)|(?:more|less|fewer|later|earlier) than|at (?:least|most)|up to)(?: [^\s,;]+){1,2}`;

/** More than one, in words that are not read as a number. A default of one must not stand in for them. */
export const SOME =
  /\b(?:few|several|couple|pair|dozen|lots|(?<!how )many|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|\d+x|x\d+|twice|double|each)\b/i;
/** Something stands where a number would, as in "tow of these". */
export const SHARE = /\bof (?:these|those|this|them)\b/i;

export function unsettled(isRead: boolean): RegExp {
  return new RegExp([...UNSETTLED, ...(isRead ? [] : [BOUND])].join('|'), 'gi');
}

/** `rest` with a gap wherever `pattern` matches `text`, of which it is what is left. */
export function hiding(pattern: RegExp, text: string, rest: string): string {
  let hidden = rest;
  for (const { index, 0: words } of text.matchAll(pattern))
    hidden = hidden.slice(0, index) + GAP.repeat(words.length) + hidden.slice(index + words.length);
  return hidden;
}
