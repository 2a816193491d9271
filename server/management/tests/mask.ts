import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import type { User } from '../../../shared/user.js';
import { findPii, type PiiEntity } from '../../assistant/guardrails/pii.js';

/** Each has the form of the real thing, so that a schema or a rule takes it, and is reserved for examples. */
const MADE_UP: Record<PiiEntity, (nth: number) => string> = {
  email: (nth) => `customer${nth}@example.com`,
  phone: (nth) => `+1 202 555 01${String(nth % 100).padStart(2, '0')}`,
  credit_card: () => '4111 1111 1111 1111',
  iban: () => 'GB82 WEST 1234 5698 7654 32',
  ssn: () => '000-00-0000',
  ip_address: (nth) => `192.0.2.${nth % 255}`,
};
const NAME_FIELD =
  /^((first|last|full|given|family|middle|sur|user|customer|recipient|guest|patient|holder|contact)name|recipient|guest|cardholder)$/;
const PERSONS_ID = /^(user|customer|owner)id$/;
const PRIVATE_FIELD =
  /address|street|city|town|zip|postal|postcode|phone|mobile|birth|^dob$|passport|licen[cs]e|taxid|^ssn$|iban|accountnumber|cardnumber|last(4|four)|password|secret|token|^pin$|^(lat|lng|lon|latitude|longitude)$/;
/** Under or beside one of these, `name` is a person's and not a product's. */
const PERSON = /customer|user|recipient|owner|guest|patient|contact|shipping|billing|email|phone|address/;
const INTRODUCTION =
  /\b(?:[Mm]y name(?: is|'s|’s)|I am|I'm|I’m|[Tt]his is|Mr\.?|Mrs\.?|Ms\.?|Dr\.?) (\p{Lu}\p{Ll}[\p{L}-]*(?: \p{Lu}\p{Ll}[\p{L}-]*){0,2})/gu;
const STREET =
  /\b\d{1,5}[a-z]? (?:\p{L}+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|ln|drive|boulevard|blvd|court|square|terrace)\b|\b\p{L}{1,40}(?:straße|strasse|straat|weg|gasse) \d{1,4}[a-z]?\b|\b\d{1,4},? (?:rue|calle|via|rua) \p{L}+(?: \p{L}+){0,2}/giu;
/** Anything shorter is replaced only where it is a whole value: in a sentence it may be part of something else. */
const SHORTEST_IN_TEXT = 3;

/**
 * Replaces the personal details in one conversation. A detail becomes the same made-up one wherever it occurs, so a rule
 * that compares an order's owner with the customer still holds.
 */
export class Mask {
  /** By the real text, in lower case. */
  readonly #replacements = new Map<string, string>();
  readonly #counts = new Map<string, number>();
  readonly #numericId: number | undefined;
  /** What was typed into secret fields, whose names may give no hint of that. */
  readonly #secrets: string[];

  /** `material` is everything that will be masked: a name in a tool's result is also found in the message before it. */
  constructor(user: User | undefined, material: Json, secrets: string[]) {
    this.#secrets = secrets;
    if (user) {
      const isNumeric = /^\d+$/.test(user.id);
      this.#numericId = isNumeric ? Number(user.id) : undefined;
      this.#learnText(user.id);
      this.#learn(user.id, 'id', () => (isNumeric ? '1000001' : 'test-customer'));
      this.#learnFrom({ customer: { name: user.name ?? '', email: user.email ?? '' }, ...user.attributes });
    }
    this.#learnFrom([material, { secrets }]);
  }

  apply<Value extends Json>(value: Value, key = ''): Value {
    // Masking changes leaves, and never their types or the shape.
    return this.#masked(value, key, this.#pattern()) as Value;
  }

  #masked(value: Json, key: string, pattern: RegExp): Json {
    if (Array.isArray(value)) return value.map((item) => this.#masked(item, key, pattern));
    if (isJsonObject(value)) {
      const entry = ([name, inner]: [string, Json]): [string, Json] => [
        name.includes('@') || /\d/.test(name) ? this.#inText(name, pattern) : name,
        this.#masked(inner, PRIVATE_FIELD.test(key) ? key : folded(name), pattern),
      ];
      return Object.fromEntries(Object.entries(value).map(entry));
    }
    if (typeof value === 'number') {
      if (value === this.#numericId && /^(id|.*(user|customer|owner|account)(id)?)$/.test(key)) return 1000001;
      const isPrivate = PRIVATE_FIELD.test(key) || this.#secrets.includes(String(value));
      return isPrivate ? Number(String(value).replace(/\d/g, '1')) : value;
    }
    return typeof value === 'string' ? this.#inText(value, pattern) : value;
  }

  #inText(text: string, pattern: RegExp): string {
    const replacementOf = (real: string): string | undefined => this.#replacements.get(real.toLowerCase());
    return replacementOf(text) ?? text.replace(pattern, (real) => replacementOf(real) ?? '…');
  }

  #pattern(): RegExp {
    const known = [...this.#replacements.keys()]
      .filter(({ length }) => length >= SHORTEST_IN_TEXT)
      .sort((a, b) => b.length - a.length)
      .map((real) => real.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&'));
    const edge = '[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}\\d]';
    return new RegExp(`(?<!${edge})(?:${known.join('|') || '(?!)'})(?!${edge})`, 'giu');
  }

  #learnFrom(value: Json, key = '', kind?: 'name' | 'private'): void {
    if (Array.isArray(value)) for (const item of value) this.#learnFrom(item, key, kind);
    else if (isJsonObject(value)) {
      for (const [name, inner] of Object.entries(value)) {
        this.#learnText(name);
        this.#learnFrom(inner, folded(name), kindOf(folded(name), key, value) ?? (isRegion(name) ? undefined : kind));
      }
    } else if (typeof value === 'string') {
      this.#learnText(value);
      if (PERSONS_ID.test(key)) this.#learn(value, 'other id', (nth) => `other-customer-${nth}`);
      if (kind === 'name') this.#learnName(value);
      if (kind === 'private') this.#learn(value, 'private', (nth) => lookalike(value, nth));
    }
  }

  #learnText(text: string): void {
    for (const { entity, start, end } of findPii(text)) this.#learn(text.slice(start, end), entity, MADE_UP[entity]);
    for (const [street] of text.matchAll(STREET)) this.#learn(street, 'street', (nth) => `${nth} Example Street`);
    for (const [, name = ''] of text.matchAll(INTRODUCTION)) this.#learnName(name);
  }

  #learnName(name: string): void {
    const words = name.split(/[\s,]+/).filter(Boolean);
    for (const word of words) this.#learn(word, 'name', (nth) => ['Test', 'Customer'][nth - 1] ?? `Name${nth}`);
    this.#learn(name, 'whole name', () => words.map((word) => this.#replacements.get(word.toLowerCase())).join(' '));
  }

  #learn(real: string, kind: string, madeUp: (nth: number) => string): void {
    const key = real.toLowerCase();
    if (!key.trim() || this.#replacements.has(key)) return;
    const nth = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, nth);
    this.#replacements.set(key, madeUp(nth));
  }
}

function folded(key: string): string {
  return key.toLowerCase().replace(/[^a-z\d]/g, '');
}

function kindOf(key: string, parent: string, record: JsonObject): 'name' | 'private' | undefined {
  const isOfPerson = PERSON.test(parent) || Object.keys(record).some((other) => /email|phone|address/i.test(other));
  if (NAME_FIELD.test(key) || (key === 'name' && isOfPerson)) return 'name';
  return PRIVATE_FIELD.test(key) ? 'private' : undefined;
}

/** Rules often go by these, and they point to nobody. */
function isRegion(key: string): boolean {
  return /^(country|state|region|province|type|kind)/i.test(key);
}

/** A date stays a date and a code keeps its form. */
function lookalike(real: string, nth: number): string {
  if (/^\d{4}-\d\d-\d\d/.test(real)) return `1990-01-01${real.slice(10)}`;
  if (/\p{Ll}{2}|[^\p{ASCII}]/u.test(real)) return `Masked ${nth}`;
  const digits = [...String(nth).padStart(real.replace(/\D/g, '').length, '0')];
  return real.replace(/[a-z]/gi, 'X').replace(/\d/g, () => digits.shift() ?? '0');
}
