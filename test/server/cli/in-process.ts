import { format } from 'node:util';
import { vi } from 'vitest';
import { main } from '../../../server/cli/main.js';

/** Runs a command line in this process, as if from `folder`. A new process would spend a second on its imports. */
export async function runHere(folder, args, env = {}) {
  const output = { stdout: '', stderr: '' };
  const spies = Object.entries({ log: 'stdout', error: 'stderr' }).map(([method, stream]) =>
    vi.spyOn(console, method).mockImplementation((...values) => {
      output[stream] += `${format(...values)}\n`;
    }),
  );
  const home = process.cwd();
  process.chdir(folder);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  try {
    return { code: await main(args), ...output };
  } finally {
    vi.unstubAllEnvs();
    process.chdir(home);
    for (const spy of spies) spy.mockRestore();
  }
}
