import { humanise } from '../../../shared/words.js';
import type { Choice } from '../model.js';
import { ASK_A_PERSON, shortfallOf } from './sentences.js';
import { readUtterance } from './utterance.js';

interface Titled {
  name: string;
  title?: string;
  handsOff?: boolean;
  tools?: Titled[];
}

export function titleOf({ title, name }: Titled): string {
  return title || humanise(name.replace(/^skill_/, ''));
}

/** A question with a button for each reading. A button sends the message again under its title, so nothing has to be remembered. */
export function whichOf(readings: Titled[], message: string): { text: string; choices: Choice[] } {
  const unsure =
    readings.every(isPerson) && readUtterance(message).question
      ? ASK_A_PERSON
      : 'I’m not sure that I understood. Is it about this?';
  return {
    text: readings.length > 1 ? 'Which of these do you mean?' : unsure,
    choices: readings.map((reading) => buttonFor(reading, message)),
  };
}

/** A reply that falls short, or whose buttons may all be wrong, also has a button for a person, if one is among `others`. */
export function withWayOut(
  { text, choices }: { text: string; choices?: Choice[] },
  others: Titled[],
  message: string,
): Choice[] | undefined {
  const person = others.find(isPerson);
  if (!person || !(choices || shortfallOf(text))) return choices;
  const button = buttonFor(person, message);
  return [...(choices ?? []).filter(({ label }) => label !== button.label), button];
}

function buttonFor(reading: Titled, message: string): Choice {
  return { label: titleOf(reading), message: `${titleOf(reading)}: ${message}` };
}

/** The tool that asks for a person, or the agent that stands for it under its title. Every other agent has that tool too. */
export function isPerson(reading: Titled): boolean {
  return reading.handsOff ?? (reading.tools ?? []).some((tool) => tool.handsOff && titleOf(tool) === titleOf(reading));
}

/** The reading whose button sent this text, and the message that it was offered for. */
export function chosenIn<Item extends Titled>(
  text: string,
  items: Item[],
): { item: Item; message: string } | undefined {
  const item = text.includes(': ') ? items.find((one) => text.startsWith(`${titleOf(one)}: `)) : undefined;
  return item && { item, message: text.slice(titleOf(item).length + 2) };
}
