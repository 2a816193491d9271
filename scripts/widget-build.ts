import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { waitForLock } from '../server/platform/database/process-lock.js';
import { ROOT, runTool } from './run.js';
import { filesUnder, sourceHash } from './sources.js';

const DIST = join(ROOT, 'dist');
const LIVE = join(DIST, 'browser');
const DRAFT = join(DIST, '.browser-draft');
const STAMP = join(DIST, '.browser-stamp');
const SOURCES = ['widget', 'shared', 'vite.config.ts', 'package-lock.json'];
const OTHER_BUILDS = /^widget[\\/](console|admin)[\\/]/;
const OLD_CHUNKS_KEPT_MS = 30 * 60 * 1000;

/** Builds dist/browser, unless it is up to date. Servers and tests may go on reading it meanwhile. */
export async function buildWidget(): Promise<boolean> {
  await mkdir(LIVE, { recursive: true });
  const lock = await waitForLock(DIST);
  try {
    const stamp = await sourceHash(SOURCES, OTHER_BUILDS);
    const built = await readFile(STAMP, 'utf8').catch(() => '');
    if (built === stamp && existsSync(join(LIVE, 'widget.js'))) return true;

    console.log('Building the widget…');
    await rm(DRAFT, { recursive: true, force: true });
    if (!(await runTool('vite', ['build', '--outDir', DRAFT, '--logLevel', 'warn'])).ok) return false;
    await publish();
    await writeFile(STAMP, stamp);
    return true;
  } finally {
    await rm(DRAFT, { recursive: true, force: true });
    await lock.release();
  }
}

/** Each file is replaced in one step, the loader last. A page that is already open can still load its old chunks. */
async function publish(): Promise<void> {
  const fresh = (await filesUnder(DRAFT)).map((file) => relative(DRAFT, file));
  for (const name of fresh.sort((a, b) => Number(a === 'widget.js') - Number(b === 'widget.js'))) {
    await mkdir(dirname(join(LIVE, name)), { recursive: true });
    await rename(join(DRAFT, name), join(LIVE, name));
  }
  for (const file of await filesUnder(LIVE)) {
    if (Date.now() - (await stat(file)).mtimeMs > OLD_CHUNKS_KEPT_MS) await rm(file);
  }
}
