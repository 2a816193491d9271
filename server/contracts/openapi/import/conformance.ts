import { validate } from '@readme/openapi-parser';
import { messageOf } from '../../../../shared/errors.js';
import { isRecord } from '../../../../shared/json.js';
import { shorten } from '../../../../shared/words.js';
import type { Finding } from '../../contract.js';
import { type ApiDocument, Unusable } from './document.js';

const MAX_FINDINGS = 20;
const SCHEMA_REF = /^#\/(components\/schemas|definitions)\//;

/** Where the document departs from the specification. Many working APIs do, so these are warnings. */
export async function conformanceFindings(document: ApiDocument): Promise<Finding[]> {
  const badRefs = new Map<string, Unusable>();
  // The parser expands references, which takes exponential time on some graphs. Each schema is checked where it is
  // defined, so references to schemas can be blank, and it never sees one that leads out of the document.
  const copy = JSON.parse(JSON.stringify(document.root), (_, value: unknown) => {
    if (!isRecord(value) || typeof value.$ref !== 'string') return value;
    try {
      document.at(value.$ref);
      return SCHEMA_REF.test(value.$ref) ? { type: 'object' } : value;
    } catch (error) {
      if (error instanceof Unusable) badRefs.set(value.$ref, error);
      return {};
    }
  });

  const findings = [...badRefs.values()].map(({ code, message }) => ({ code, message: `${message}.` }));
  const departure = (message: string): number =>
    findings.push({
      code: 'invalid_openapi',
      message: `Not valid OpenAPI: ${shorten(message.replaceAll('~1', '/'), 400)}`,
    });
  try {
    const result = await validate(copy, {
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
