import { createHash } from 'node:crypto';
import { textOf } from './document.js';
import type { Operation } from './operations.js';

const MAX_NAME = 64;

function ascii(text: string, illegal: RegExp): string {
  if (!text.match(illegal)) return text;
  return text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(illegal, '_')
    .replace(/^_+|_+$/g, '');
}

/** Legal for every model API, and independent of the operations' order in the document. */
export function toolNames(operations: Operation[]): Map<Operation, string> {
  const counts = new Map<string, number>();
  const named = operations.map((operation) => {
    const { method, path, fields } = operation;
    const fromPath = ascii(`${method.toLowerCase()} ${path}`, /\W+/g);
    const name = ascii(textOf(fields.operationId) ?? '', /[^\w-]+/g).replace(/^(?=[\d-])/, '_') || fromPath;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return { operation, name };
  });
  return new Map(
    named.map(({ operation, name }) => {
      if (name.length <= MAX_NAME && counts.get(name) === 1) return [operation, name];
      return [operation, `${name.slice(0, MAX_NAME - 9)}_${digestOf(`${operation.method} ${operation.path}`)}`];
    }),
  );
}

/** `$top` becomes `top`, and `filter[id]` becomes `filter_id`. A second `id`, in the body, becomes `body_id`. */
export function argumentName(wireName: string, place: string, isFree: (name: string) => boolean): string {
  const safe = (ascii(wireName, /[^\w.-]+|^__proto__$/g) || 'field').slice(0, MAX_NAME);
  if (isFree(safe)) return safe;
  const qualified = `${place}_${safe}`.slice(0, MAX_NAME - 4);
  let name = qualified;
  for (let count = 2; !isFree(name); count++) name = `${qualified}_${count}`;
  return name;
}

/** `Café shop` becomes `cafe-shop`. A title in another script also gets a digest, since its letters are lost. */
export function agentIdFrom(title: string): string {
  const words = ascii(title.toLowerCase(), /[^a-z0-9]+/g)
    .slice(0, 48)
    .replace(/_$/, '')
    .replaceAll('_', '-');
  const lossy = !words || /[^\P{L}\p{Script=Latin}]/u.test(title);
  return lossy ? `${words || 'api'}-${digestOf(title)}` : words;
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}
