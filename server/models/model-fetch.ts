import { Agent, type RequestInit as UndiciInit, fetch as undiciFetch } from 'undici';
import { ProxyDispatcher } from '../platform/outbound/proxies.js';

/** Silence is the providers' watchdogs' to judge, and they may allow more than undici's five minutes. */
const dispatcher = new ProxyDispatcher(new Agent()).compose(
  (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
);

/** undici's `fetch`, through the proxy that the environment names. It follows no redirect, since it carries a key. */
export const modelFetch: typeof fetch = (url, init) =>
  // undici's types and the DOM's describe the same standard.
  undiciFetch(String(url), { ...(init as UndiciInit), redirect: 'manual', dispatcher }) as unknown as Promise<Response>;
