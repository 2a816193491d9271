import { humanise } from '../../../shared/words.js';
import type { Choice } from '../model.js';
import { readUtterance } from './utterance.js';

interface Titled {
  name: string;
  title?: string;
  handsOff?: boolean;
  hasKnowledge?: boolean;
  tools?: { handsOff?: boolean }[];
}

export function titleOf({ title, name }: Titled): string {
  return title || humanise(name.replace(/^skill_/, ''));
}

/** A question with a button for each reading. A button sends the message again under its title, so nothing has to be remembered. */
export function whichOf(readings: Titled[], message: string): { text: string; choices: Choice[] } {
  const unsure =
    readings.every(isPerson) && readUtterance(message).question
      ? 'I couldn’t find an answer to that. Would you like to ask a person?'
      : 'I’m not sure that I understood. Is it about this?';
  return {
    text: readings.length > 1 ? 'Which of these do you mean?' : unsure,
    choices: readings.map(titleOf).map((label) => ({ label, message: `${label}: ${message}` })),
  };
}

function isPerson({ handsOff, hasKnowledge, tools = [] }: Titled): boolean {
  return handsOff ?? (!hasKnowledge && tools.length === 1 && tools[0]?.handsOff === true);
}

/** The reading whose button sent this text, and the message that it was offered for. */
export function chosenIn<Item extends Titled>(
  text: string,
  items: Item[],
): { item: Item; message: string } | undefined {
  const item = text.includes(': ') ? items.find((one) => text.startsWith(`${titleOf(one)}: `)) : undefined;
  return item && { item, message: text.slice(titleOf(item).length + 2) };
}
