import type { CardPart, FormCardContent } from '../../shared/cards.js';
import { isSecretField } from '../../shared/secret-fields.js';
import { keptForm } from '../chat/kept-form.js';
import type { View } from '../chat/view.js';

/** The same question, whichever card asks it. */
function questionOf({ tool, fields }: FormCardContent): string {
  return JSON.stringify([tool, ...fields.map(({ name, options }) => [name, options?.map(({ value }) => value)])]);
}

/** Keeps a form card's values through a reload. No other card keeps any: a key is a secret, and a phrase is typed to confirm. */
export function keptEntries(card: CardPart, view: View): unknown {
  if (card.kind !== 'form') return undefined;
  return keptForm(view, card.id, {
    secret: card.fields.flatMap((field, index) => (isSecretField(field) ? [`f${index}`] : [])),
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
