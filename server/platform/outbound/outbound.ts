import { Agent, type Dispatcher } from 'undici';
import { messageOf } from '../../../shared/errors.js';
import { limitedBody } from './body.js';
import { guardedConnector } from './connector.js';
import type { Credential } from './credential.js';
import { OutboundError } from './failure.js';
import { proxiedHostCheck } from './proxied-hosts.js';
import { loginRefusal, Proxies } from './proxies.js';
import { namesProxy } from './proxy-variables.js';
import { type Hop, nextHop, REDIRECT_STATUSES, withCredential } from './redirects.js';

export { neverSent } from './failure.js';

export interface OutboundInit extends RequestInit {
  /** For the whole exchange, to the last byte of the body. Default: 30,000. */
  timeoutMs?: number;
  /** Of the response's body, after decompression. Default: 10 MB. */
  maxBytes?: number;
  /** Added to the request, and to redirects within its origin only. */
  credential?: Credential;
}

/** The one way to a host that a contract names. Its functions need no `this`. */
export interface Outbound {
  /**
   * Like the global `fetch`, but it never resends. It fails with a `FoyerError` (`forbidden`, `unreachable`,
   * `too_large`, `invalid_request`), or with the signal's reason.
   */
  fetch(input: string | URL | Request, init?: OutboundInit): Promise<Response>;
  close(): Promise<void>;
}

/** Gives the way to an address, directly or through a proxy, with the address rules applied. */
type Route = (url: URL) => Promise<Dispatcher>;

/** Each request has its own deadline. */
const NO_IDLE_TIMERS = { headersTimeout: 0, bodyTimeout: 0 };
const MAX_REDIRECTS = 5;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const WITHOUT_BODY = new Set([204, 205, 304]);

export function createOutbound({ allowHosts = [] }: { allowHosts?: readonly string[] } = {}): Outbound {
  // A malformed variable fails the start, and not the first call.
  namesProxy();
  const direct = new Agent({ connect: guardedConnector(allowHosts), ...NO_IDLE_TIMERS });
  const proxies = new Proxies(NO_IDLE_TIMERS);
  const checkProxied = proxiedHostCheck(allowHosts);
  const route: Route = async (url) => {
    // Once closed, the direct agent refuses the request, where a proxy's would be made anew.
    const proxy = direct.destroyed ? undefined : proxies.agentFor(url);
    if (proxy) await checkProxied(url);
    return proxy ?? direct;
  };
  return {
    fetch: (input, init = {}) => exchange(route, input, init),
    close: async () => void (await Promise.all([direct.destroy(), proxies.close()])),
  };
}

async function exchange(route: Route, input: string | URL | Request, init: OutboundInit): Promise<Response> {
  const { timeoutMs = 30_000, maxBytes = 10 * 2 ** 20, credential } = init;
  const signal = init.signal ?? (input instanceof Request ? input.signal : undefined);
  const redirect = init.redirect ?? (input instanceof Request ? input.redirect : 'follow');
  let hop = await firstHop(input, init);
  signal?.throwIfAborted();

  const controller = new AbortController();
  const abort = (): void => controller.abort(signal?.reason);
  const failure = (code: OutboundError['code'], text: string, cause?: unknown): OutboundError =>
    new OutboundError(code, `${hop.url.host} ${text}.`, { sent: true, cause });
  const timer = setTimeout(
    () => controller.abort(failure('unreachable', `did not finish answering within ${timeoutMs / 1000} s`)),
    Math.min(timeoutMs, LONGEST_TIMER_MS),
  ).unref();
  signal?.addEventListener('abort', abort, { once: true });
  const finished = (): void => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  };
  const explain = (error: unknown): unknown => {
    if (controller.signal.aborted) return controller.signal.reason;
    return error instanceof OutboundError ? error : failure('unreachable', `broke off: ${messageOf(error)}`, error);
  };
  const tooLarge = (): Error => failure('too_large', `sent more than the limit of ${sizeOf(maxBytes)}`);

  const { origin } = hop.url;
  let leftOrigin = false;
  try {
    for (let redirects = 0; ; redirects++) {
      leftOrigin ||= hop.url.origin !== origin;
      const sending = credential && !leftOrigin ? withCredential(hop, credential) : hop;
      const { statusCode: status, statusText = '', headers: raw, body } = await send(route, sending, controller.signal);
      const headers = headersOf(raw);
      const location = REDIRECT_STATUSES.has(status) && redirect !== 'manual' ? headers.get('location') : null;
      const next = location === null ? undefined : nextHop(hop, status, location, credential);
      const empty = WITHOUT_BODY.has(status) || hop.method === 'HEAD' || headers.get('content-length') === '0';
      const oversized = !empty && Number(headers.get('content-length')) > maxBytes;
      if (next || empty || oversized) void body.dump({ limit: 4096 }).catch(() => {});
      if (location !== null && redirect === 'error') throw failure('unreachable', 'answered with a redirect');
      if (next) {
        if (redirects === MAX_REDIRECTS) throw failure('unreachable', `redirected more than ${MAX_REDIRECTS} times`);
        hop = { ...next, url: webUrl(next.url) };
        continue;
      }
      if (empty || oversized) finished();
      const limits = { maxBytes, tooLarge, explain, finished };
      // The status still tells the caller whether the request was carried out, so it is the body that fails.
      let stream = oversized ? new ReadableStream({ start: (reader) => reader.error(tooLarge()) }) : null;
      if (!empty && !oversized) stream = limitedBody(body, headers.get('content-encoding'), limits);
      return Object.defineProperties(new Response(stream, { status, statusText: printable(statusText), headers }), {
        url: { value: hop.url.href },
        redirected: { value: redirects > 0 },
      });
    }
  } catch (error) {
    const explained = explain(error);
    finished();
    controller.abort();
    throw explained;
  }
}

async function firstHop(input: string | URL | Request, init: OutboundInit): Promise<Hop> {
  const url = webUrl(input instanceof Request ? input.url : input);
  try {
    const request = new Request(input, { ...init, signal: null });
    const headers = new Headers(request.headers);
    for (const name of ['host', 'content-length', 'transfer-encoding', 'connection']) headers.delete(name);
    if (!headers.has('accept')) headers.set('accept', '*/*');
    if (!headers.has('user-agent')) headers.set('user-agent', 'Foyer');
    headers.set('accept-encoding', 'gzip, br');
    const body = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined;
    const hop = { url, method: request.method, headers, body };
    if (init.credential) withCredential(hop, init.credential);
    return hop;
  } catch {
    // The cause would quote the header, which may be a credential.
    const message = `The request to ${url.host} has a header, method or body that HTTP cannot carry.`;
    throw new OutboundError('invalid_request', message, { sent: false });
  }
}

function webUrl(input: string | URL): URL {
  const url = URL.canParse(input) ? new URL(input) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  const message = 'Foyer calls only full http and https addresses, with no user name or password in them.';
  throw new OutboundError('invalid_request', message, { sent: false });
}

/** Not undici's `fetch`, which sends a request again after a 421. */
function send(
  route: Route,
  { url, method, headers, body }: Hop,
  signal: AbortSignal,
): Promise<Dispatcher.ResponseData> {
  return new Promise((resolve, reject) => {
    // undici notices an abort only once it has a socket.
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
    const path = url.pathname + url.search;
    const request = { origin: url.origin, path, method, headers: [...headers].flat(), body, signal, idempotent: false };
    route(url)
      .then((agent) => agent.request(request))
      .then((response) => {
        response.body.on('error', () => {});
        resolve(response);
      })
      .catch((error: unknown) => reject(loginRefusal(error) ?? error));
  });
}

function headersOf(raw: Dispatcher.ResponseData['headers']): Headers {
  const headers = new Headers();
  for (const [name, values] of Object.entries(raw)) {
    for (const value of [values ?? []].flat()) headers.append(name, printable(value));
  }
  return headers;
}

function printable(text: string): string {
  return text.replace(/[^\t -~\x80-\xff]/g, '?');
}

function sizeOf(bytes: number): string {
  return bytes >= 2 ** 20 ? `${Math.round(bytes / 2 ** 20)} MB` : `${bytes} bytes`;
}
