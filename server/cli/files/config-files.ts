import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { FoyerError } from '../../../shared/errors.js';
import { suggest } from '../../tenants/check/findings.js';
import { isMarkdown } from './fragments.js';
import { readText } from './read-text.js';

const MAIN_FILE = /^((agents|foyer)\.(ya?ml|json)|(foyer|orchid)\.md)$/i;
const YAML_FILE = /\.ya?ml$/i;
const TENANT_KEY = /^(agents|tools|skills|supervisor|defaults|rules|guardrails|origins|widget|providers|limits):/m;
/** Hidden files, editors' leftovers, notes for people, and Orchid's settings for its own server. */
const NEVER_CONFIG = /^([.#~]|readme\.|node_modules$|orchid\.ya?ml$)/i;

export interface ConfigFiles {
  /** The folder that holds the config, and beside it `.env`. */
  root: string;
  files: string[];
  /** Files that look like part of the config and are not read. */
  passedOver: string[];
}

/**
 * A file stands alone. Of a folder, the main file, `rules.yaml` and everything under `agents/` are read;
 * where it has neither, each YAML and Markdown file in it.
 */
export async function findConfigFiles(path: string | undefined): Promise<ConfigFiles> {
  const root = resolve(path ?? '.');
  const stats = await stat(root).catch(() => undefined);
  if (!stats) {
    const beside = await readdir(dirname(root)).catch(() => []);
    const guess = suggest(basename(root), beside);
    throw new FoyerError(
      'invalid_config',
      `There is no ${path}. ${guess.startsWith('Did') ? guess : '"foyer init" writes a starter.'}`,
    );
  }
  if (!stats.isDirectory()) return { root: dirname(root), files: [root], passedOver: [] };

  const top = await filesIn(root, false);
  const agents = join(root, 'agents');
  const expected = [
    ...top.filter((file) => MAIN_FILE.test(basename(file))),
    ...(existsSync(agents) ? await filesIn(agents, true) : []).filter(isConfigFile),
  ];
  if (expected.length > 0) expected.push(...(await rulesFiles(top)));
  const others = top.filter((file) => !expected.includes(file) && isConfigFile(file));
  if (expected.length > 0) {
    const tenantKeys = await Promise.all(others.map(holdsTenantKeys));
    return { root, files: expected, passedOver: others.filter((_, index) => tenantKeys[index]) };
  }
  // A folder that nobody named, or a project's root, is full of YAML and Markdown that is not ours.
  if (path !== undefined && others.length > 0 && !existsSync(join(root, 'package.json'))) {
    return { root, files: others, passedOver: [] };
  }
  throw new FoyerError(
    'invalid_config',
    `${root} holds no agents.yaml and no agents folder. Give the path of a config, or run "foyer init" for a starter.`,
  );
}

export function isConfigFile(file: string): boolean {
  return YAML_FILE.test(file) || isMarkdown(file);
}

/** Other programs have a `rules.yaml` too. */
async function rulesFiles(files: string[]): Promise<string[]> {
  const named = files.filter((file) => /^rules\.ya?ml$/i.test(basename(file)));
  const texts = await Promise.all(named.map((file) => readText(file).catch(() => '')));
  return named.filter((_, index) => /^rules:[\s\S]*\btools:/m.test(texts[index] ?? ''));
}

async function holdsTenantKeys(file: string): Promise<boolean> {
  return YAML_FILE.test(file) && TENANT_KEY.test(await readText(file).catch(() => ''));
}

async function filesIn(folder: string, deep: boolean): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const files: string[] = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (NEVER_CONFIG.test(entry.name)) continue;
    if (!entry.isDirectory()) files.push(join(folder, entry.name));
    else if (deep) files.push(...(await filesIn(join(folder, entry.name), true)));
  }
  return files;
}
