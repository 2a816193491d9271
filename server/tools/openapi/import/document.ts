import { FoyerError } from '../../../../shared/errors.js';
import { isRecord } from '../../../../shared/json.js';
import { shorten } from '../../../../shared/words.js';
import { atPointer } from '../../../platform/schemas/pointer.js';
import type { Fields } from './parse.js';

/** Why one operation cannot be a tool. It becomes a finding with this code. */
export class Unusable extends Error {
  readonly code: string;

  constructor(reason: string, code = 'unusable_operation') {
    super(reason);
    this.code = code;
  }
}

export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown, max = Number.POSITIVE_INFINITY): string | undefined {
  const text = typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
  return text ? shorten(text, max) : undefined;
}

/** YAML 1.1 wrote `yes` for true, and hand-edited files often quote it. */
export function isTrue(value: unknown): boolean {
  return value === true || (typeof value === 'string' && /^(true|yes|on)$/i.test(value));
}

export function textsOf(value: unknown): string[] {
  return [value].flat().flatMap((entry) => textOf(entry) ?? []);
}

/** An OpenAPI document that nobody has vouched for, so every field is read as unknown. */
export class ApiDocument {
  readonly root: Fields;
  readonly version: '2.0' | '3.0' | '3.1';

  constructor(root: Fields, source: string) {
    this.root = root;
    // Unquoted in YAML, 2.0 and 3.0 arrive as the numbers 2 and 3.
    const declared = String(root.openapi ?? root.swagger).trim();
    if (/^2(\.0)?$/.test(declared)) this.version = '2.0';
    else if (/^3(\.0(\.|$)|$)/.test(declared)) this.version = '3.0';
    else if (/^3\.1(\.|$)/.test(declared)) this.version = '3.1';
    else {
      const message = `${source} is OpenAPI ${shorten(declared, 20)}. Foyer reads versions 2.0, 3.0 and 3.1.`;
      throw new FoyerError('invalid_contract', message);
    }
  }

  /** What a `$ref` points at, within this document only. */
  at(ref: string): unknown {
    if (!ref.startsWith('#')) {
      throw new Unusable(`$ref "${ref}" points to another file or host, and is not followed`, 'external_ref');
    }
    const value = ref.startsWith('#/') ? atPointer(this.root, ref) : undefined;
    if (value === undefined) throw new Unusable(`$ref "${ref}" points to nothing in the document`, 'broken_ref');
    return value;
  }

  /** Follows a chain of `$ref`s. Fields beside a `$ref` win over its target's. */
  resolve(value: unknown): Fields {
    let fields = fieldsOf(value);
    const seen = new Set<string>();
    while (typeof fields.$ref === 'string') {
      const { $ref, ...siblings } = fields;
      if (seen.has($ref)) throw new Unusable(`$ref "${$ref}" points to itself`, 'broken_ref');
      seen.add($ref);
      fields = { ...fieldsOf(this.at($ref)), ...siblings };
    }
    return fields;
  }
}
