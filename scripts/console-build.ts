import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT, runTool } from './run.js';
import { sourceHash } from './sources.js';

const STAMP = join(ROOT, 'dist', '.console-stamp');

/** Builds dist/console, unless it is up to date. Its assets are named by their content, so an open page keeps working. */
export async function buildConsole(): Promise<boolean> {
  const stamp = await sourceHash(['widget', 'shared', 'package-lock.json']);
  const built = await readFile(STAMP, 'utf8').catch(() => '');
  if (built === stamp && existsSync(join(ROOT, 'dist', 'console', 'index.html'))) return true;
  const { ok } = await runTool('vite', ['build', '--config', 'widget/console/vite.config.ts', '--logLevel', 'warn']);
  if (ok) await writeFile(STAMP, stamp);
  return ok;
}
