import { isDeepStrictEqual } from 'node:util';
import type { FormField } from '../../shared/cards.js';
import { isRecord } from '../../shared/json.js';
import { cardsOf, type Message } from '../../shared/messages.js';
import { isSecretField } from '../../shared/secret-fields.js';
import { HIDDEN, scrubber } from '../platform/text/scrubber.js';
import { underSecretNames, valuesIn } from './search/message-texts.js';

/** As a card's security code is. */
const SHORTEST_SECRET = 3;
/** Foyer's own words, which stay whole even if one of them is someone's password. */
const OWN_KEY =
  /^(?:id|type|kind|status|state|role|outcome|mode|verdict|risk|tenant|tool|agent|source|rule|key|step|code|name|format|at)$|(?:Id|At|By|Name)$/;
/** A hash of a call's arguments gives a PIN away to whoever tries them all. */
const FINGERPRINT = /^(?:fingerprint|action|uncertain|done) [\w-]{27}$/;

type Typed = Pick<FormField, 'name'> & { label?: string; value: unknown };
type Leaf = (value: unknown, key: string) => unknown;

/**
 * `shown` as anyone but the customer may have it: without what was typed into the secret fields of the forms in
 * `messages`. A value is sought everywhere, since a preview, a result, a refusal or a message may repeat it.
 */
export function withoutSecrets<Shown>(shown: Shown, messages: Message[]): Shown {
  const typed = messages.flatMap(typedIn);
  if (typed.length === 0) return shown;
  const scrub = scrubber(valuesIn(typed.map(({ value }) => value)), SHORTEST_SECRET);
  const isSecret = (key: string, value: unknown): boolean =>
    typed.some((secret) => secret.name === key && isDeepStrictEqual(secret.value, value));
  const inText: Leaf = (value) => (typeof value === 'string' ? scrub(value) : value);
  const inOwn: Leaf = (value, key) => {
    if (FINGERPRINT.test(`${key} ${value}`)) return HIDDEN;
    return key === 'value' ? scrub(value) : OWN_KEY.test(key) ? value : inText(value, key);
  };

  const leafUnder = (key: string, value: unknown): Leaf => {
    if (key === 'result' || key === 'facts') return scrub;
    if (key !== 'arguments' && key !== 'values') return inOwn;
    // Otherwise a customer could hide the rest of a call from those who approve or audit it, by typing that as its secret.
    return isRecord(value) && Object.entries(value).some((entry) => isSecret(...entry)) ? (same) => same : inText;
  };
  const visit = (value: unknown, key: string, outer: Leaf): unknown => {
    if (isSecret(key, value)) return HIDDEN;
    const leaf = outer === inOwn ? leafUnder(key, value) : outer;
    if (Array.isArray(value)) return value.map((item) => visit(item, key, leaf));
    if (!isRecord(value)) return leaf(value, key);
    const copy = Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, visit(inner, name, leaf)]));
    // A field, or its row on a later card.
    const isLabelled = value.value !== undefined && typed.some(({ label }) => label && label === value.label);
    return isLabelled ? { ...copy, value: HIDDEN } : copy;
  };
  // Only texts and the values of tools and forms differ.
  return visit(shown, '', inOwn) as Shown;
}

/** A tick or a choice is not typed, and hiding its word everywhere would protect nothing. */
function typedIn(message: Message): Typed[] {
  const found = cardsOf(message).flatMap((card) =>
    (card.kind === 'form' ? card.fields : []).flatMap((field) =>
      (field.options ? [] : [field.value, card.values?.[field.name]]).flatMap((value): Typed[] =>
        isSecretField(field) ? [{ ...field, value }] : underSecretNames(value),
      ),
    ),
  );
  return found.filter(({ value }) => valuesIn(value).some(Boolean));
}
