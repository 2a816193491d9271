import { isRecord, type JsonObject } from '../../shared/json.js';
import { MAX_CONTEXT_CHARS } from '../../shared/limits.js';
import type { PageContext } from '../../shared/requests.js';

/** Where the customer is, cut to the lengths that the server takes. */
export function pageContext(locale: string, data: JsonObject | undefined): PageContext {
  return {
    url: location.href.slice(0, 2000),
    title: `${document.title}`.slice(0, 500),
    locale: locale.slice(0, 35),
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    data,
  };
}

/** A copy of what the site passed to `setContext`. Throws now for what would make every later message fail. */
export function contextData(data: unknown): JsonObject | undefined {
  if (data === undefined || data === null) return undefined;
  const json = isRecord(data) && JSON.stringify(data);
  if (json && json.length <= MAX_CONTEXT_CHARS) return JSON.parse(json);
  throw new TypeError(`setContext takes an object of at most ${MAX_CONTEXT_CHARS} characters of JSON.`);
}
