const NOTICEABLE_MS = 2;
const SLICE_MS = 5;
const LONGEST_REST_MS = 50;

/** Each tenant's waiting work, in the order of the tenants' turns. */
const queues = new Map<string | undefined, (() => void)[]>();
const resting = new Set<string | undefined>();
let isReleasing = false;

/**
 * Resolves in a lap of the event loop of its own. Await it before each of many pieces of work. Tenants take turns, and
 * after a piece that took time its tenant's next waits for as long again, which leaves half of the thread to others.
 */
export function pace(tenant?: string): Promise<void> {
  return new Promise((resolve) => {
    const queue = queues.get(tenant) ?? [];
    queues.set(tenant, queue);
    queue.push(resolve);
    wake();
  });
}

function wake(): void {
  if (isReleasing) return;
  isReleasing = true;
  setImmediate(release);
}

function release(): void {
  const next = [...queues].find(([tenant]) => !resting.has(tenant));
  isReleasing = next !== undefined;
  if (!next) return;
  const [tenant, queue] = next;
  const startedAt = performance.now();
  queue.shift()?.();
  queues.delete(tenant);
  if (queue.length > 0) queues.set(tenant, queue);
  setImmediate(() => {
    const tookMs = performance.now() - startedAt;
    if (tookMs >= NOTICEABLE_MS && queues.has(tenant)) rest(tenant, Math.min(tookMs, LONGEST_REST_MS));
    release();
  });
}

function rest(tenant: string | undefined, milliseconds: number): void {
  resting.add(tenant);
  setTimeout(() => {
    resting.delete(tenant);
    wake();
  }, milliseconds);
}

/** For a loop over pieces that may each be tiny: the returned function paces only once they have added up. */
export function pacer(tenant?: string): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await pace(tenant);
    since = performance.now();
  };
}
