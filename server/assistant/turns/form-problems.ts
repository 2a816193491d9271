import type { FormField } from '../../../shared/cards.js';
import type { Problem } from '../../../shared/errors.js';
import type { JsonSchema } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import { itemsOf, propertiesOf } from '../gateway/form-fields.js';

/** The validator's messages that a customer can act on. Its others are for a model, and quote the schema. */
const PLAIN =
  /^(?:is required$|must not |must have at (?:least|most) \d+ (?:character|item)s?$|must be (?:at least|at most|more than|less than) [-\d.]+$|must be (?:a number|a whole number|an email address)$|must be a (?:date|full address) such as )/;
const EXPRESSION = /[\\^]|\]\s*[+*{]|\{\d+,?\d*\}|\(\?|\b(?:regex|regexp|regular expression)\b/i;
const MAX_HINT_CHARS = 200;

/** What is wrong with a form's values, for the person who typed them: one problem to a field, with its path. */
export function plainProblems(problems: Problem[], fields: FormField[], schema: JsonSchema): Problem[] {
  const properties = new Map(propertiesOf(schema).map((property) => [property.name, property.schema]));
  const plain = new Map<FormField | undefined, Problem>();
  for (const { path, message } of problems) {
    const field = fieldAt(fields, path);
    if (plain.has(field)) continue;
    const own = properties.get(field?.name ?? '') ?? {};
    const hints = path === field?.name ? own : { ...own, ...itemsOf(own, schema) };
    plain.set(field, { path, message: field ? inWords(message, field, hints) : 'These answers do not fit together' });
  }
  return [...plain.values()];
}

/** The problems as sentences, each under its field's label. */
export function problemsText(problems: Problem[], fields: FormField[]): string {
  return problems
    .map(({ path, message }) => `${fieldAt(fields, path)?.label ?? ''} ${message}`.trim().replace(/[.!?。]?$/, '.'))
    .join(' ');
}

function fieldAt(fields: FormField[], path: string): FormField | undefined {
  return fields.find(({ name }) => name === path) ?? fields.find(({ name }) => path.startsWith(`${name}.`));
}

function inWords(message: string, { options, description }: FormField, schema: JsonSchema): string {
  if (PLAIN.test(message)) return message;
  if (message.startsWith('is required')) return 'is required';
  if (message.startsWith('must be multiple of')) return `must be in steps of ${schema.multipleOf}`;
  if (options) return shorten(`must be one of: ${options.map(({ label }) => label).join(', ')}`, MAX_HINT_CHARS);
  const example = [schema.examples, schema.example].flat().find((one) => /^(?:string|number)$/.test(typeof one));
  const about = description && !EXPRESSION.test(description) ? shorten(description, MAX_HINT_CHARS) : undefined;
  const isRepeated = example === undefined || about?.includes(String(example));
  const lead = isRepeated ? 'does not look right' : `should look like ${shorten(String(example), MAX_HINT_CHARS)}`;
  return about ? `${lead}. ${about}` : lead;
}
