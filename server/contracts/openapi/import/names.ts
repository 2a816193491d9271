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
      const digest = createHash('sha256').update(`${operation.method} ${operation.path}`).digest('hex');
      return [operation, `${name.slice(0, MAX_NAME - 9)}_${digest.slice(0, 8)}`];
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

export function slug(title: string): string | undefined {
  const words = ascii(title.toLowerCase(), /[^a-z0-9]+/g).slice(0, 48);
  return (
    words
      .replace(/_$/, '')
      .replaceAll('_', '-')
      .replace(/^(?=\d)/, 'api-') || undefined
  );
}
