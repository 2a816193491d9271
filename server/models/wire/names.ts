import { createHash } from 'node:crypto';

/** What every provider takes as a tool's name. */
export const TOOL_NAME = /^[a-zA-Z][a-zA-Z0-9_-]{0,63}$/;

/**
 * Maps each real name to one that `allowed` accepts. A changed name ends in a hash of the real one, so it is the
 * same on every process and whichever other names are there.
 */
export function safeNames(names: string[], allowed: RegExp): Map<string, string> {
  const taken = new Set(names.filter((name) => allowed.test(name)));
  const safe = new Map<string, string>();
  for (const name of names) {
    let candidate = name;
    if (!allowed.test(name)) {
      for (let salt = ''; candidate === name || taken.has(candidate); salt += '+') {
        candidate = `${readablePart(name)}_${shortHash(name + salt)}`;
      }
      taken.add(candidate);
    }
    safe.set(name, candidate);
  }
  return safe;
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}

function readablePart(name: string): string {
  const plain = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^a-zA-Z0-9]+/g, '_')
    .replace(/^[^a-zA-Z]+|_$/g, '');
  // Long operation ids tend to differ at the end, so both ends are kept.
  return plain.length > 55 ? `${plain.slice(0, 27)}_${plain.slice(-27)}` : plain || 'name';
}
