import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';

/** Runs `task` again and again with a gap between runs, never two at once. Returns the way to stop it. */
export function repeat(name: string, gapMs: number, log: Logger, task: () => Promise<unknown>): () => Promise<void> {
  const stopping = new AbortController();
  const loop = async (): Promise<void> => {
    while (!stopping.signal.aborted) {
      await task().catch((error: unknown) => log.warn({ err: error }, `${name} failed, and will be tried again`));
      await sleep(gapMs, undefined, { signal: stopping.signal, ref: false }).catch(() => {});
    }
  };
  const running = loop();
  return () => {
    stopping.abort();
    return running;
  };
}
