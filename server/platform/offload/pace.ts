const NOTICEABLE_MS = 2;
const SLICE_MS = 5;
const LONGEST_REST_MS = 100;

/** Each tenant's waiting work, in the order of the tenants' turns. */
const queues = new Map<string | undefined, (() => void)[]>();
/** The time that a tenant's pieces have taken since its last rest, while more of them wait. */
const spent = new Map<string | undefined, number>();
const resting = new Set<string | undefined>();
let isScheduled = false;

/**
 * Resolves in a lap of the event loop of its own. Await it before each of many pieces of work. Tenants take turns, and
 * after pieces that took time their tenant's next waits twice as long, which leaves most of the thread to others.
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
  if (isScheduled) return;
  isScheduled = true;
  let released: { tenant: string | undefined; at: number } | undefined;
  setImmediate(() => {
    const next = [...queues].find(([tenant]) => !resting.has(tenant));
    if (!next) return;
    const [tenant, queue] = next;
    released = { tenant, at: performance.now() };
    queue.shift()?.();
    queues.delete(tenant);
    if (queue.length > 0) queues.set(tenant, queue);
  });
  // The released work runs between these two callbacks, and nothing else does.
  setImmediate(() => {
    isScheduled = false;
    if (!released) return;
    const { tenant, at } = released;
    const tookMs = (spent.get(tenant) ?? 0) + performance.now() - at;
    spent.delete(tenant);
    if (tookMs >= NOTICEABLE_MS) rest(tenant, Math.min(2 * tookMs, LONGEST_REST_MS));
    else if (queues.has(tenant)) spent.set(tenant, tookMs);
    if (queues.size > 0) wake();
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
