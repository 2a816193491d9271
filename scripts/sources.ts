import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { ROOT } from './run.js';

/** Names the content of these files and folders, so that a build can tell whether it is up to date. */
export async function sourceHash(sources: string[], except?: RegExp): Promise<string> {
  const hash = createHash('sha256');
  for (const source of sources) {
    for (const file of await filesUnder(join(ROOT, source))) {
      const name = relative(ROOT, file);
      if (!except?.test(name)) hash.update(name).update(await readFile(file));
    }
  }
  return hash.digest('hex');
}

export async function filesUnder(path: string): Promise<string[]> {
  if (!existsSync(path)) return [];
  if (!(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path)).sort();
  return (await Promise.all(names.map((name) => filesUnder(join(path, name))))).flat();
}
