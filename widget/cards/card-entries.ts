import type { CardPart, FormCardContent, FormField } from '../../shared/cards.js';
import { keptForm } from '../chat/kept-form.js';
import type { View } from '../chat/view.js';

const SECRET_WORDS =
  /pass ?(word|wd|code|phrase)|secret|credential|(api|private|access) ?key|(security|verification|one time) code|card (number|no)\b|\b(token|pwd|pin|otp|cv[vc]2?|ssn)\b/i;

function isSecret({ name, label, format }: FormField): boolean {
  const words = `${name} ${label}`.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[_.-]/g, ' ');
  return format === 'password' || SECRET_WORDS.test(words);
}

/** The same question, whichever card asks it. */
function questionOf({ tool, fields }: FormCardContent): string {
  return JSON.stringify([tool, ...fields.map(({ name, options }) => [name, options?.map(({ value }) => value)])]);
}

/** Keeps a form card's values through a reload. No other card keeps any: a key is a secret, and a phrase is typed to confirm. */
export function keptEntries(card: CardPart, view: View): unknown {
  if (card.kind !== 'form') return undefined;
  return keptForm(view, card.id, {
    secret: card.fields.flatMap((field, index) => (isSecret(field) ? [`f${index}`] : [])),
    earlier: () => {
      const forms = view.desk()?.forms;
      const entries = forms?.get(questionOf(card));
      forms?.delete(questionOf(card));
      return entries;
    },
  });
}

/** A form that closed unanswered, as when the customer asked something first, hands its values to the next like it. */
export function settleEntries(card: CardPart, view: View): void {
  const forms = view.desk()?.forms;
  const entries = card.kind === 'form' && card.status !== 'pending' && forms?.get(card.id);
  if (!entries) return;
  forms?.delete(card.id);
  if (card.status === 'superseded' || card.status === 'expired') forms?.set(questionOf(card), entries);
}
