import { validate } from '@readme/openapi-parser';
import type { Finding } from '../../../../shared/contract.js';
import { messageOf } from '../../../../shared/errors.js';
import { isRecord } from '../../../../shared/json.js';
import { shorten } from '../../../../shared/words.js';
import { type ApiDocument, Unusable } from './document.js';

const MAX_FINDINGS = 20;
/** The parser compares each of an enum's values with every other. */
const MAX_CHOICES = 200;
const SCHEMA_REF = /^#\/(components\/schemas|definitions)\//;

/** Where the document departs from the specification. Many working APIs do, so these are warnings. */
export async function conformanceFindings(document: ApiDocument): Promise<Finding[]> {
  const { copy, badRefs } = copyToValidate(document);

  const findings = [...badRefs.values()].map(({ code, message }) => ({ code, message: `${message}.` }));
  const departure = (message: string): number =>
    findings.push({
      code: 'invalid_openapi',
      message: `Not valid OpenAPI: ${shorten(message.replaceAll('~1', '/'), 400)}`,
    });
  try {
    // The parser's types describe a valid document, which is the very thing in question.
    const result = await validate(copy as Parameters<typeof validate>[0], {
      resolve: { external: false, file: false },
      validate: {
        errors: { codeFrames: false },
        rules: { swagger: { 'unknown-required-schema-property': 'warning' } },
      },
    });
    // A blank in place of a bad reference would be reported a second time.
    if (!result.valid && badRefs.size === 0) for (const { message } of result.errors) departure(message);
  } catch (error) {
    departure(messageOf(error));
  }
  const more = findings.length - MAX_FINDINGS;
  if (more > 0)
    findings.splice(MAX_FINDINGS, more, { code: 'invalid_openapi', message: `There are ${more} more like these.` });
  return findings.map((finding) => ({ severity: 'warning', ...finding }));
}

/**
 * The parser expands references, which takes exponential time on some graphs. Each schema is checked where it is
 * defined, so references to schemas are blanked, as are those that lead nowhere or out of the document. Examples, and
 * extensions at the root that nothing refers to, are most of a large document and are left out.
 */
function copyToValidate(document: ApiDocument): { copy: object; badRefs: Map<string, Unusable> } {
  const badRefs = new Map<string, Unusable>();
  const sections = new Set(Object.keys(document.root).filter((key) => !key.startsWith('x-')));
  const firstOf = (choices: unknown): unknown => (Array.isArray(choices) ? choices.slice(0, MAX_CHOICES) : choices);
  const copyOf = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(copyOf);
    if (!isRecord(value)) return value;
    const { $ref } = value;
    if (typeof $ref !== 'string') {
      const hasExamples = 'schema' in value || value === document.root.components;
      const entries = Object.entries(value).filter(([key]) => !(hasExamples && /^examples?$/.test(key)));
      return Object.fromEntries(entries.map(([key, child]) => [key, copyOf(key === 'enum' ? firstOf(child) : child)]));
    }
    try {
      document.at($ref);
    } catch (error) {
      if (error instanceof Unusable) badRefs.set($ref, error);
      return {};
    }
    if (SCHEMA_REF.test($ref)) return { type: 'object' };
    if ($ref.includes('/examples/')) return {};
    sections.add($ref.split('/')[1] ?? '');
    return { $ref };
  };
  const entries: [string, unknown][] = [];
  for (const key of sections) entries.push([key, copyOf(document.root[key])]);
  return { copy: Object.fromEntries(entries), badRefs };
}
