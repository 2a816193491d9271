import { settledLength } from './pii.js';

/** What a rule lets through of a text, or nothing if it blocks it. */
export type Judge = (text: string) => Promise<string | undefined>;

/**
 * What a rule lets through of a text that will go on: a start of what it will let through of the whole, whatever
 * follows. Nothing if it blocks the text.
 */
export type Settle = (start: string, judge: Judge) => Promise<string | undefined>;

/** For a rule whose verdict on a start no later text can soften or widen, such as a limit on length. */
export const atOnce: Settle = (start, judge) => judge(start);

export const beforeOpenPii: Settle = (start, judge) => judge(start.slice(0, settledLength(start)));

/** For a rule that finds fault with no more than `lookahead` characters at a stretch. */
export function behind(lookahead: number): Settle {
  const allButLast = (text: string): string => [...text].slice(0, -lookahead).join('');
  return async (start, judge) => {
    const early = allButLast(start);
    if (!early) return '';
    const passed = await judge(start);
    if (passed === start) return early;
    if (passed === undefined) return undefined;
    // A redaction does not say which part of the text it stands for. What both lengths of the text agree on is settled.
    const shorter = await judge(early);
    return shorter && sharedStart(shorter, allButLast(passed));
  };
}

function sharedStart(one: string, other: string): string {
  const [ones, others] = [[...one], [...other]];
  const differs = ones.findIndex((character, index) => character !== others[index]);
  return differs < 0 ? one : ones.slice(0, differs).join('');
}
