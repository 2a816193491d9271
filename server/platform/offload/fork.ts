import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const IS_SOURCE = import.meta.url.endsWith('.ts');
/** A child has no use for the server's secrets. */
const PASSED_VARIABLES = /^(path|systemroot|tmpdir|temp|tmp|node_icu_data|ld_library_path)$/i;

/** Starts the module `name` in the folder of the module at `url`. The child does not keep this process alive. */
export function forkBeside(
  url: string,
  name: string,
  { args, flags = [] }: { args: string[]; flags?: string[] },
): ChildProcess {
  const main = fileURLToPath(new URL(`./${name}.${IS_SOURCE ? 'ts' : 'js'}`, url));
  const loader = IS_SOURCE ? ['--import', pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href] : [];
  const child = fork(main, args, {
    execArgv: [...loader, ...flags],
    env: Object.fromEntries(Object.entries(process.env).filter(([variable]) => PASSED_VARIABLES.test(variable))),
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  child.unref();
  child.channel?.unref();
  return child;
}
