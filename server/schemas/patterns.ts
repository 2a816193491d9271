import { RE2JS } from 're2js';

export interface Pattern {
  test(text: string): boolean;
  /** Ajv tells patterns apart by this. */
  toString(): string;
}

const SPACES = '\\t-\\r \\xa0\\x{1680}\\x{2000}-\\x{200a}\\x{2028}\\x{2029}\\x{202f}\\x{205f}\\x{3000}\\x{feff}';
const TOKENS = /\\.|\[(?:\[:\w+:\]|\\.|[^\]\\])*\]|\./gs;

/**
 * Matches in linear time wherever RE2 can express the pattern. Lookarounds and backreferences fall to the native
 * engine, which is safe only under `withinBudget`. Throws when neither engine reads the pattern.
 */
export function compilePattern(source: string): Pattern {
  const linear = linearPattern(source);
  if (linear) return { test: (text) => linear.test(text), toString: () => source };
  try {
    return new RegExp(source, 'u');
  } catch {
    // Needless escapes such as `\_` are common, and legal only without the flag.
    return new RegExp(source);
  }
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
