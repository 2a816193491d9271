/** Aborts on the first Ctrl-C or SIGTERM, so that a command can finish cleanly. A second Ctrl-C ends the process. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  let firstAt = 0;
  const onSignal = (): void => {
    // npm and npx pass on a Ctrl-C that the terminal has already delivered.
    if (stop.signal.aborted && Date.now() - firstAt > 500) process.exit(130);
    firstAt ||= Date.now();
    stop.abort();
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  return stop.signal;
}
