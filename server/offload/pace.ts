const NOTICEABLE_MS = 2;
const LONGEST_REST_MS = 50;

const waiting: (() => void)[] = [];

/**
 * Resolves in a lap of the event loop of its own. Await it before each of many pieces of work: after a piece that took
 * time, the next waits for as long again, so that together they leave half of the thread to everything else.
 */
export function pace(): Promise<void> {
  return new Promise((resolve) => {
    if (waiting.push(resolve) === 1) setImmediate(release);
  });
}

function release(): void {
  const startedAt = performance.now();
  waiting[0]?.();
  setImmediate(() => {
    waiting.shift();
    if (waiting.length === 0) return;
    const tookMs = performance.now() - startedAt;
    if (tookMs < NOTICEABLE_MS) release();
    else setTimeout(release, Math.min(tookMs, LONGEST_REST_MS));
  });
}
