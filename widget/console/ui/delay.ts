/** Runs only the last of the calls that come less than `ms` apart. */
export function afterPause<Args extends unknown[]>(
  ms: number,
  act: (...args: Args) => unknown,
): (...args: Args) => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return (...args) => {
    clearTimeout(timer);
    timer = setTimeout(act, ms, ...args);
  };
}
