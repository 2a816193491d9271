import { ADMIN_PATH, CONSOLE_HEADER, type Route } from '../../shared/admin/operations.js';
import { errorFromWire, FoyerError, messageOf, type WireError } from '../../shared/errors.js';
import { isRecord } from '../../shared/json.js';

export interface AdminOptions {
  /** Where Foyer is served, with its path prefix. */
  url: string;
  /** The `adminKey`, or a tenant's key. Default: the console's cookie. */
  key?: string;
  /** For one request, to the end of its answer. Default: 120,000 ms. */
  timeoutMs?: number;
}

/** Makes one call of an operation. `values` are its arguments by name. It is never sent twice. */
export async function request(options: AdminOptions, route: Route, values: Record<string, unknown>): Promise<unknown> {
  const { url, key, timeoutMs = 120_000 } = options;
  const { target, body } = encode(route, values);
  try {
    const response = await fetch(url.replace(/\/+$/, '') + ADMIN_PATH + target, {
      method: route.method,
      headers: {
        ...(key === undefined || route.access === 'anyone'
          ? { [CONSOLE_HEADER]: '1' }
          : { authorization: `Bearer ${key}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      body,
      signal: AbortSignal.timeout(timeoutMs),
    });
    return await decode(response, url);
  } catch (error) {
    if (error instanceof FoyerError) throw error;
    const reason = messageOf((error instanceof Error && error.cause) || error) || 'the connection failed';
    throw new FoyerError('unreachable', `Could not reach Foyer at ${url}: ${reason}`, { cause: error });
  }
}

function encode(
  { name, path, parameters, fieldsIn }: Route,
  values: Record<string, unknown>,
): { target: string; body?: string } {
  const refuse = (problem: string): never => {
    throw new FoyerError('invalid_request', `${name}: ${problem}.`);
  };
  const filled = path.replace(/:(\w+)/g, (_match, parameter: string) => {
    const value = values[parameter];
    // A URL would resolve a segment of dots, and the request would go to another route.
    const isId = typeof value === 'string' && !/^\.{0,2}$/.test(value);
    return isId ? encodeURIComponent(value) : refuse(`"${parameter}" must be an id`);
  });
  const { body, options = {}, ...named } = values;
  if (!isRecord(options)) return refuse('its options must be an object');
  const fields = [...Object.entries(options), ...Object.entries(named).filter(([key]) => !parameters.includes(key))];
  const toJson = (value: unknown): string => {
    try {
      return JSON.stringify(value);
    } catch {
      return refuse('its arguments must be JSON');
    }
  };
  if (fieldsIn === 'body') return { target: filled, body: toJson(Object.fromEntries(fields)) };
  const query = new URLSearchParams();
  for (const [key, value] of fields) {
    if (typeof value === 'object') refuse(`"${key}" must be a string, a number or a boolean`);
    if (value !== undefined) query.set(key, String(value));
  }
  return { target: `${filled}?${query}`.replace(/\?$/, ''), body: toJson(body) };
}

async function decode(response: Response, url: string): Promise<unknown> {
  const { headers, status, ok } = response;
  if (status === 204) return undefined;
  const fileName = /filename\*=UTF-8''(.*)/.exec(headers.get('content-disposition') ?? '')?.[1];
  if (ok && fileName !== undefined) {
    const content = await response.blob();
    return new File([content], decodeURIComponent(fileName), { type: content.type.replace(/;.*/, '') });
  }
  const text = await response.text();
  const answer: { error?: WireError } | undefined = headers.get('content-type')?.includes('json')
    ? JSON.parse(text)
    : undefined;
  if (ok && answer !== undefined) return answer;
  if (answer?.error?.code) throw errorFromWire(answer.error);
  const advice = ok || status === 404 ? ' Check the URL, and that the server has an adminKey.' : '';
  throw new FoyerError('unreachable', `${url} answered ${status}, and not as Foyer's admin API.${advice}`);
}
