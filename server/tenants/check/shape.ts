import type { z } from 'zod';
import { type Findings, type Path, quote, suggest, valueAt } from './findings.js';

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of keys and values',
  record: 'a map of names',
};

/** Puts the schema's complaints about a document into words that give the cause and the fix. */
export function reportShape(issues: Issue[], document: unknown, findings: Findings, base: Path = []): void {
  for (const issue of issues) {
    const at = [...base, ...issue.path.map((key) => (typeof key === 'number' ? key : String(key)))];
    const meant = issue.code === 'invalid_union' ? closestBranch(issue.errors) : undefined;
    if (meant) reportShape(meant, document, findings, at);
    else findings.error(at, explain(issue, at, valueAt(document, at)));
  }
}

/** The complaints of the branch that has the value's own type and knows its keys. */
function closestBranch(branches: Issue[][]): Issue[] | undefined {
  const wrongKind = ({ path, code }: Issue): boolean => path.length === 0 && code !== 'custom' && code !== 'too_small';
  return branches.filter((issues) => !issues.some(wrongKind)).sort((a, b) => a.length - b.length)[0];
}

function explain(issue: Issue, at: Path, value: unknown): string {
  const key = at.findLast((part) => typeof part === 'string');
  const subject =
    key === undefined ? 'the config' : `${typeof at.at(-1) === 'number' ? 'each entry of ' : ''}${quote(key)}`;
  const found = describe(value, at);
  switch (issue.code) {
    case 'invalid_type': {
      const kind = KINDS[issue.expected] ?? issue.expected;
      if (value === undefined && key !== undefined) return `${subject} is missing. Add it, as ${kind}.`;
      return `${subject} must be ${kind}, but is ${found}.${typeFix(issue.expected, value, key)}`;
    }
    case 'invalid_value': {
      const choices = issue.values.map(String);
      if (value === undefined) return `${subject} is missing. ${suggest('', choices)}`;
      return `${subject} cannot be ${found}. ${suggest(String(value), choices)}`;
    }
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return `${subject} is empty. Fill it in.`;
      return `${subject} must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}, but is ${found}.`;
    case 'too_big':
      return `${subject} must be at most ${issue.maximum}, but is ${found}.`;
    case 'invalid_key':
      return `the name ${subject} ${issue.issues[0]?.message ?? 'is not allowed'}.`;
    case 'invalid_format':
      if (issue.format === 'url')
        return `${subject} must be a full http or https URL, such as "https://example.com/api".`;
      return `${subject} ${issue.message}, but is ${found}.`;
    case 'invalid_union':
      return `${subject} must be ${alternatives(issue.errors)}, but is ${found}.${key === 'require' && Array.isArray(value) ? ' Join its parts with &&.' : ''}`;
    default:
      return `${subject} ${issue.message}.`;
  }
}

function alternatives(branches: Issue[][]): string {
  const kinds = branches.flat().flatMap((issue) => {
    if (issue.path.length > 0) return [];
    if (issue.code === 'invalid_value') return issue.values.map((value) => quote(String(value)));
    return issue.code === 'invalid_type' ? [KINDS[issue.expected] ?? issue.expected] : [];
  });
  return [...new Set(kinds)].join(' or ') || 'one of the documented forms, not a mix of them';
}

function describe(value: unknown, at: Path): string {
  if (value === null || value === undefined) return 'empty';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'object') return 'a map';
  // Whatever is under `providers` may be a key, as in `openai: sk-…`, and must not be echoed into a log.
  if (at.length === 0 || at[0] === 'providers') return KINDS[typeof value] ?? typeof value;
  return typeof value === 'string' ? quote(value) : String(value);
}

function typeFix(expected: string, value: unknown, key: string | undefined): string {
  if (expected === 'array' && typeof value === 'string') {
    return ` Write [${value
      .split(/\s*,\s*/)
      .map(quote)
      .join(', ')}].`;
  }
  if (expected === 'number' && typeof value === 'string' && /\d/.test(value)) {
    return ' Write it with no unit and no thousands separator, and with "." before any decimals.';
  }
  if (expected !== 'string') return '';
  if (typeof value === 'number' || typeof value === 'boolean') return ' Put it in quotes.';
  if (key === 'tools' || key === 'handler' || key === 'class') {
    return ' A config is data: register code with createFoyer, and give its name here.';
  }
  return typeof value === 'object' && value !== null
    ? ' In YAML, text that holds ": " or starts with "[" needs quotes.'
    : '';
}
