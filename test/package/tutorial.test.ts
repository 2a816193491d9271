import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';

import { dirname, join, resolve } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { freePorts } from '../chaos/tcp-proxy.js';
import { launchBrowser } from '../support/browser.js';
import { TEST_SECRET, testMongoUri } from '../support/database.js';
import { linkedProject } from './project.js';

// Does what the tutorial says, in its order, in Chromium.

const STEP = new RegExp(
  [
    /^(?<verb>Save this as|Add this to the end of) `(?<file>.+)`:\n\n```\w+\n(?<content>[\s\S]*?)^```$/,
    /^(?:npx --no-install (?<foyer>foyer)|node) (?<args>.+)$/,
    /^\| (?!You \||---)(?<says>.+) \| (?<shows>.+) \|$/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

/** Starts a Node program. `printed` waits for text that it prints from now on. */
function start(args: string[], cwd: string, env: object) {
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, ...env } });
  const exited = once(child, 'exit');
  onTestFinished(() => (child.kill() ? exited : undefined));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const printed = (pattern: RegExp) => {
    output = '';
    return expect.poll(() => output, { timeout: 90_000 }).toMatch(pattern);
  };
  return { exited, printed };
}

it('takes a reader from an empty folder to a confirmed action', { timeout: 240_000 }, async () => {
  const folder = linkedProject();
  const [port, sitePort] = await freePorts(2);
  const env = { FOYER_PORT: port, MONGODB_URI: testMongoUri(), FOYER_SECRET: TEST_SECRET };
  const tutorial = readFileSync('docs/tutorial.md', 'utf8').replace(/\b(3000|8080)\b/g, (written) =>
    String(written === '3000' ? port : sitePort),
  );
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();

  let server: ReturnType<typeof start> | undefined;
  let version = 1;
  const seen: string[] = [];
  for (const { groups: step } of tutorial.matchAll(STEP)) {
    if (step.file) {
      const path = join(folder, step.file);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, step.content, { flag: step.verb.startsWith('Add') ? 'a' : 'w' });
      if (step.file === 'agents.yaml') await server?.printed(new RegExp(`Reloaded: version ${++version} `));
    } else if (step.foyer) {
      const program = start([resolve('dist/server/cli/bin.js'), ...step.args.split(' ')], folder, env);
      if (step.args === 'serve') server = program;
      if (server) await server.printed(/Ctrl-C stops/);
      else expect(await program.exited).toEqual([0, null]);
    } else if (step.args) {
      await start([step.args], folder, {}).printed(/The shop is at/);
      await page.goto(/^Open <(.+?)>/m.exec(tutorial)[1]);
      await page.getByRole('button', { name: 'Open chat' }).click();
    } else {
      const shown = page.getByRole('log').getByText(step.shows);
      expect(await shown.count()).toBe(0);
      const [, button] = /^Press \*\*(.+)\*\*$/.exec(step.says) ?? [];
      if (button) await page.getByRole('button', { name: button, exact: true }).click();
      else {
        await page.getByRole('textbox', { name: 'Message' }).fill(step.says);
        await page.keyboard.press('Enter');
      }
      await shown.first().waitFor();
      seen.push(step.shows);
    }
  }
  expect(seen).toContain('cancelled');
});
