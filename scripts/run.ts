import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

export interface Outcome {
  ok: boolean;
  /** What it printed, where `capture` asked for that. */
  output: string;
}

/** Runs a program in the project's root, without a shell, and shows its output. */
export function run(file: string, args: string[], { capture = false, env = process.env } = {}): Promise<Outcome> {
  return new Promise((resolve) => {
    const child = spawn(file, args, { cwd: ROOT, env, stdio: ['ignore', capture ? 'pipe' : 'inherit', 'inherit'] });
    let output = '';
    child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      process.stdout.write(text);
    });
    child.once('error', (error) => {
      console.error(error.message);
      resolve({ ok: false, output });
    });
    child.once('close', (code) => resolve({ ok: code === 0, output }));
  });
}

/** Runs a dependency's command with this Node. The shims in node_modules/.bin would need a shell on Windows. */
export function runTool(dependency: string, args: string[], options?: { capture: boolean }): Promise<Outcome> {
  const folder = join(ROOT, 'node_modules', dependency);
  const { bin }: { bin: string | Record<string, string> } = JSON.parse(
    readFileSync(join(folder, 'package.json'), 'utf8'),
  );
  const [script = ''] = typeof bin === 'string' ? [bin] : Object.values(bin);
  return run(process.execPath, [join(folder, script), ...args], options);
}
