import { isJsonObject, type Json } from '../../../shared/json.js';

// Many tools answer "there is no such thing" as a result, and not as a refusal.

const NOT_FOUND =
  /\b(?:not[ _-]?found|no such|does(?: not|n['’]t) exist|no (?:\w+ ){0,2}found|could(?: not|n['’]t) find)\b/i;
const VERDICT_KEY = /^(?:status|state|result|code|message|detail|text)$/i;
const SUCCESS_KEY = /^(?:ok|success|found|exists)$/i;
/** A longer text is a result that happens to use such words. */
const MAX_VERDICT_CHARS = 200;

/** The result itself says that the call came to nothing. */
export function reportsFailure(result: Json | undefined): boolean {
  if (!isJsonObject(result)) return saysNotFound(result);
  return Object.entries(result).some(([key, value]) => {
    if (SUCCESS_KEY.test(key)) return value === false;
    if (/^errors?$/i.test(key)) return Boolean(value) && !isEmpty(value);
    return VERDICT_KEY.test(key) && (saysNotFound(value) || value === 404 || value === 'error');
  });
}

/** Nothing, or a wrapper around nothing, such as `{ orders: [], total: 0 }` and `{ order: null }`. */
export function isEmpty(result: Json | undefined): boolean {
  if (Array.isArray(result)) return result.length === 0;
  if (!isJsonObject(result)) return result === null;
  const values = Object.values(result);
  const isHollow = (value: Json): boolean => typeof value === 'object' && isEmpty(value);
  return values.length === 0 || (values.some(isHollow) && values.every((value) => isHollow(value) || !value));
}

function saysNotFound(value: Json | undefined): boolean {
  return typeof value === 'string' && value.length <= MAX_VERDICT_CHARS && NOT_FOUND.test(value);
}
