import { humanise } from '../../../shared/words.js';
import type { Choice } from '../model.js';

interface Titled {
  name: string;
  title?: string;
}

export function titleOf({ title, name }: Titled): string {
  return title || humanise(name.replace(/^skill_/, ''));
}

/** A question with a button for each reading. A button sends the message again under its title, so nothing has to be remembered. */
export function whichOf(readings: Titled[], message: string): { text: string; choices: Choice[] } {
  return {
    text: readings.length > 1 ? 'Which of these do you mean?' : 'I’m not sure that I understood. Is it about this?',
    choices: readings.map(titleOf).map((label) => ({ label, message: `${label}: ${message}` })),
  };
}

/** The reading whose button sent this text, and the message that it was offered for. */
export function chosenIn<Item extends Titled>(
  text: string,
  items: Item[],
): { item: Item; message: string } | undefined {
  const item = text.includes(': ') ? items.find((one) => text.startsWith(`${titleOf(one)}: `)) : undefined;
  return item && { item, message: text.slice(titleOf(item).length + 2) };
}
