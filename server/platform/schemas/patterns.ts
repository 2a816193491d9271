import { RE2JS } from 're2js';

export interface Pattern {
  test(text: string): boolean;
  /** Ajv tells patterns apart by this. */
  toString(): string;
}

const SPACES = '\\t-\\r \\xa0\\x{1680}\\x{2000}-\\x{200a}\\x{2028}\\x{2029}\\x{202f}\\x{205f}\\x{3000}\\x{feff}';
const TOKENS = /\\.|\[(?:\[:\w+:\]|\\.|[^\]\\])*\]|\./gs;

/**
 * Matches in linear time wherever RE2 can express the pattern. Backreferences, and lookarounds that do not open
 * the pattern, fall to the native engine, which is safe only under a time limit. Throws when neither engine reads the pattern.
 */
export function compilePattern(source: string): Pattern {
  const linear = linearPattern(source);
  if (linear) return { test: (text) => linear.test(text), toString: () => source };
  const conditions = conditionsOf(source);
  if (conditions) {
    const test = (text: string): boolean => conditions.every(({ pattern, holds }) => pattern.test(text) === holds);
    return { test, toString: () => source };
  }
  try {
    return new RegExp(source, 'u');
  } catch {
    // Needless escapes such as `\_` are common, and legal only without the flag.
    return new RegExp(source);
  }
}

/** `^(?=a)(?!b)c`, as rules for names and passwords are written, is three patterns that each match from the start. */
function conditionsOf(source: string): { pattern: RE2JS; holds: boolean }[] | undefined {
  if (!/^\^\(\?[=!]/.test(source)) return undefined;
  const parts: { source: string; holds: boolean }[] = [];
  let start = 1;
  let depth = 0;
  for (const { 0: token, index } of source.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|[()|]/gs)) {
    if (token === '|' && depth === 0) return undefined;
    if (token === '(') depth++;
    if (token !== ')' || --depth > 0 || !['(?=', '(?!'].includes(source.slice(start, start + 3))) continue;
    parts.push({ source: source.slice(start + 3, index), holds: source[start + 2] === '=' });
    start = index + 1;
  }
  const conditions = [...parts, { source: source.slice(start), holds: true }].flatMap(({ source: part, holds }) => {
    const pattern = linearPattern(`^(?:${part})`);
    return pattern ? [{ pattern, holds }] : [];
  });
  return conditions.length > parts.length ? conditions : undefined;
}

function linearPattern(source: string): RE2JS | undefined {
  const tokens = source.match(TOKENS) ?? [];
  const readDifferently = (token: string): boolean =>
    token === '[]' || token === '[^]' || /^\\[1-9k]$/.test(token) || (token.startsWith('[') && token.includes('\\S'));
  if (tokens.some(readDifferently)) return undefined;
  try {
    return RE2JS.compile(RE2JS.translateRegExp(source).replace(TOKENS, asJavaScriptMeansIt));
  } catch {
    return undefined;
  }
}

/** RE2's `\s` is ASCII only, and its `.` matches a carriage return. */
function asJavaScriptMeansIt(token: string): string {
  if (token === '.') return '[^\\n\\r\\x{2028}\\x{2029}]';
  if (token === '\\s') return `[${SPACES}]`;
  if (token === '\\S') return `[^${SPACES}]`;
  return token.replace(/\\./gs, (escaped) => (escaped === '\\s' ? SPACES : escaped));
}
