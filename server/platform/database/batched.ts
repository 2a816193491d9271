const MAX_ITEMS = 100;
/** One operation that hangs must not hold up those behind it. */
const MAX_WAIT_MS = 25;

interface Batch<Item, Result> {
  items: Item[];
  result: Promise<Result>;
  send(): void;
}

/**
 * Joins the calls that come while an operation is with MongoDB into the next one, whose result they all get.
 * A lone call goes at once, and no call is answered by an operation that began before it, so nothing read is stale.
 */
export function batched<Item, Result>(operate: (items: Item[]) => Promise<Result>): (item: Item) => Promise<Result> {
  let waiting: Batch<Item, Result> | undefined;
  let running = 0;

  const run = async (items: Item[]): Promise<Result> => {
    running++;
    try {
      return await operate(items);
    } finally {
      running--;
      waiting?.send();
    }
  };

  const open = (): Batch<Item, Result> => {
    const items: Item[] = [];
    let send = (): void => {};
    const timer = setTimeout(() => send(), MAX_WAIT_MS);
    const result = new Promise<Result>((resolve) => {
      send = () => {
        clearTimeout(timer);
        waiting = undefined;
        resolve(run(items));
      };
    });
    return { items, result, send };
  };

  return (item) => {
    if (running === 0) return run([item]);
    waiting ??= open();
    const { items, result, send } = waiting;
    if (items.push(item) === MAX_ITEMS) send();
    return result;
  };
}
