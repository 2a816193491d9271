import { relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { TenantConfigInput } from '../../../shared/config/config.js';
import { FoyerError } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import type { Finding, Path } from '../../tenants/check/findings.js';
import type { Spot } from '../../tenants/check/parse-yaml.js';
import { findConfigFiles } from './config-files.js';
import { type FileProblem, type Fragment, readFragments } from './fragments.js';

/** A config as its files give it: merged, with variables filled in, and not yet checked. */
export interface Source {
  root: string;
  files: string[];
  document: Record<string, unknown>;
  /** False when a file could not be parsed, so that a name may seem to be missing which is not. */
  complete: boolean;
  errors: FileProblem[];
  warnings: FileProblem[];
  unset: Finding[];
  locate(at: Path): Spot & { file: string };
}

export async function readSource(path: string | undefined, env: NodeJS.ProcessEnv): Promise<Source> {
  const { root, files, passedOver } = await findConfigFiles(path);
  const read = await Promise.all(files.map((file) => readFragments(file, env)));
  const fragments = read.flatMap((each) => each.fragments);
  const errors = read.flatMap((each) => each.errors);
  const complete = errors.length === 0;
  const first = files[0] ?? root;
  if (complete && fragments.length === 0) {
    errors.push({
      file: first,
      path: '',
      message: 'this file is empty. For a tenant with no agents, write "agents: {}".',
    });
  }

  const locateIn = (among: Fragment[], at: Path): Spot & { file: string } =>
    among.map(({ file, find }) => ({ file, ...find(at) })).sort((a, b) => b.depth - a.depth)[0] ?? {
      file: first,
      line: 1,
      depth: 0,
    };
  let document: Record<string, unknown> = {};
  for (const [index, fragment] of fragments.entries()) {
    document = merge(document, fragment.value, [], (at) => {
      const earlier = locateIn(fragments.slice(0, index), at);
      const message = `this is already set, to something else, at ${shownPath(earlier.file)}:${earlier.line}. Keep one.`;
      errors.push({ file: fragment.file, line: fragment.find(at).line, path: at.join('.'), message });
    });
  }

  const message = 'this file is not read. If it is part of the config, move it into the agents folder.';
  return {
    root,
    files,
    document,
    complete,
    errors,
    warnings: passedOver.map((file) => ({ file, path: '', message })),
    unset: fragments.flatMap((fragment) => fragment.unset),
    locate: (at) => locateIn(fragments, at),
  };
}

/** A config to send to a server. Variables are filled in here, from this machine's environment. The server reads none. */
export async function documentAt(path: string): Promise<TenantConfigInput> {
  const { document, errors, unset, locate } = await readSource(path, process.env);
  const faults = [...errors, ...unset.map(({ at, message }) => ({ ...locate(at), message }))];
  const lines = faults.map(({ file, line, message }) => `${shownPath(file)}${line ? `:${line}` : ''}: ${message}`);
  if (lines.length > 0) throw new FoyerError('invalid_config', lines.join('\n'));
  return document;
}

/** As short as it can be while a terminal can still open it. */
export function shownPath(file: string): string {
  const short = relative(process.cwd(), file) || '.';
  return short.startsWith('..') ? file : short;
}

function merge(
  earlier: Record<string, unknown>,
  later: Record<string, unknown>,
  at: Path,
  onConflict: (at: Path) => void,
): Record<string, unknown> {
  const merged = new Map(Object.entries(earlier));
  for (const [key, value] of Object.entries(later)) {
    const existing = merged.get(key) ?? null;
    if (existing === null) merged.set(key, value);
    else if (isRecord(existing) && isRecord(value)) merged.set(key, merge(existing, value, [...at, key], onConflict));
    else if (value !== null && !isDeepStrictEqual(existing, value)) onConflict([...at, key]);
  }
  return Object.fromEntries(merged);
}
