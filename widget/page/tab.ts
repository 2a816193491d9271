import { randomId } from '../client/random-id.js';

const KEY = 'foyer:tab';

/**
 * A name for this tab that outlasts a reload. It is in `sessionStorage` only between one page and the next, so a
 * duplicated tab, which gets a copy of that storage, finds none and makes its own.
 */
export function nameTab(): string {
  const name = stored((storage) => storage.getItem(KEY)) || randomId();
  const withdraw = (): unknown => stored((storage) => storage.removeItem(KEY));
  withdraw();
  addEventListener('pageshow', withdraw);
  addEventListener('pagehide', () => stored((storage) => storage.setItem(KEY, name)));
  return name;
}

/** Undefined where the browser denies the page its storage. */
export function stored<Value>(use: (storage: Storage) => Value): Value | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
