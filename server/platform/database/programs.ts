import { type ExecFileException, execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

const OUTPUT_TAIL_CHARS = 600;

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function executableName(name: string): string {
  return process.platform === 'win32' ? `${name}.exe` : name;
}

export function findOnPath(name: string, env: NodeJS.ProcessEnv): string | undefined {
  return (env.PATH ?? env.Path ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder.replace(/^"(.*)"$/, '$1'), executableName(name)))
    .find(isExecutable);
}

/** Runs a program without a shell. If it fails, the end of its output is the error's message. */
export async function runProgram(file: string, args: string[], env: NodeJS.ProcessEnv): Promise<void> {
  const running = promisify(execFile)(file, args, { env, windowsHide: true, maxBuffer: Number.POSITIVE_INFINITY });
  running.child.stdin?.end();
  await running.catch(({ stdout, stderr, signal, code }: ExecFileException) => {
    throw new Error(
      `${stdout}${stderr}`.trim().slice(-OUTPUT_TAIL_CHARS) || `it ended with ${signal ?? `code ${code}`}`,
    );
  });
}
