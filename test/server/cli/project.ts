import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { FOYER_COMMAND } from '../../support/command.js';

/** A user's folder, with spaces in its path, and the command line run inside it. Both end with the test. */
export async function project(files = {}) {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'foyer cli ')));
  onTestFinished(() => rm(root, { recursive: true, force: true, maxRetries: 5 }));

  async function write(name, content) {
    await mkdir(dirname(join(root, name)), { recursive: true });
    await writeFile(join(root, name), content);
  }
  for (const [name, content] of Object.entries(files)) await write(name, content);

  function start(args, env = {}) {
    const child = spawn(process.execPath, [...FOYER_COMMAND, ...args], {
      cwd: root,
      env: { ...process.env, ...env },
    });
    const output = { stdout: '', stderr: '' };
    const events = new EventEmitter();
    let unread = '';
    let over = false;
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
        unread += text;
        events.emit('output');
      });
    }
    const ended = once(child, 'close').then(([code]) => {
      over = true;
      events.emit('output');
      return { code, ...output };
    });
    const stop = () => {
      child.kill('SIGTERM');
      return ended;
    };
    onTestFinished(async () => void (await stop()));

    /** Waits for output that comes after the last match. */
    async function printed(pattern) {
      while (!pattern.test(unread)) {
        if (over) throw new Error(`The command ended without printing ${pattern}:\n${output.stdout}${output.stderr}`);
        await once(events, 'output');
      }
      const match = pattern.exec(unread);
      unread = unread.slice(match.index + match[0].length);
      return match;
    }
    return { ended, printed, stop, output };
  }

  return { root, write, start, run: (args, env?) => start(args, env).ended };
}
