import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const MODEL_VARIABLES = /^(ANTHROPIC|OPENAI|GOOGLE|GEMINI|OLLAMA|LANGCHAIN|LANGSMITH)_/;

/** Starts one of the benchmark's files as a process, whose commands are called one at a time. */
export async function startChild(file: string, settings: object = {}) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !MODEL_VARIABLES.test(name)));
  const child = fork(fileURLToPath(new URL(file, import.meta.url)), [JSON.stringify(settings)], {
    env,
    execArgv: ['--import', 'tsx', '--expose-gc'],
  });
  const exited = once(child, 'exit');
  const reply = async () =>
    (await Promise.race([once(child, 'message'), exited.then(() => Promise.reject(new Error(`${file} exited.`)))]))[0];
  return {
    pid: child.pid,
    ready: await reply(),
    call(command: string, input?: object) {
      child.send({ command, input });
      return reply();
    },
    async stop() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}

export type Child = Awaited<ReturnType<typeof startChild>>;

export const settings = () => JSON.parse(process.argv[2] ?? '{}');

/** The other side of `startChild`. Every child can say how much CPU and memory it has used. */
export function serveCommands(ready: object, commands: Record<string, (input: never) => unknown> = {}): void {
  const all = {
    cpuMs: () => (process.cpuUsage().user + process.cpuUsage().system) / 1000,
    memory: async () => {
      // What finished requests held is let go by finalizers, which run some time after a collection.
      for (let round = 0; round < 3; round++) {
        await sleep(500);
        globalThis.gc?.();
      }
      return process.memoryUsage();
    },
    ...commands,
  };
  process.on('message', async ({ command, input }) => process.send?.((await all[command](input)) ?? null));
  process.on('disconnect', () => process.exit());
  process.send?.(ready);
}
