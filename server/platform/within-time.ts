/**
 * Gives work a signal that aborts with `outer`, or after `timeoutMs`. Refreshing `timer` makes that a limit on silence.
 * Not `AbortSignal.any` with `AbortSignal.timeout`: there Node 20 may collect the timeout before it fires.
 */
export async function withinTime<Result>(
  outer: AbortSignal | undefined,
  timeoutMs: number,
  work: (signal: AbortSignal, timer: NodeJS.Timeout) => Promise<Result>,
): Promise<Result> {
  const own = new AbortController();
  const stop = (): void => own.abort(outer?.reason);
  const timer = setTimeout(() => own.abort(new Error(`no answer in ${timeoutMs / 1000} s`)), timeoutMs);
  if (outer?.aborted) stop();
  outer?.addEventListener('abort', stop);
  try {
    return await work(own.signal, timer);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener('abort', stop);
  }
}

/** What `work` gives, or nothing if it takes longer. It goes on either way. */
export function waitAtMost<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, undefined);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
