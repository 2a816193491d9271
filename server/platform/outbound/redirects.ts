import type { Credential } from './credential.js';

export interface Hop {
  url: URL;
  method: string;
  headers: Headers;
  body?: Uint8Array;
}

export const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
/** An API key may be in a header of any name, so another origin gets only these. */
const HARMLESS_HEADERS = new Set(['accept', 'accept-encoding', 'accept-language', 'user-agent']);
const LOOKS_SECRET = /key|token|secret|password|auth/i;

/**
 * The request that follows a redirect, or undefined when the redirect is the answer. A request that may change
 * something goes on only after 307 or 308, which say that it was not handled, and only within its origin.
 */
export function nextHop(hop: Hop, status: number, location: string, credential?: Credential): Hop | undefined {
  if (!URL.canParse(location, hop.url)) return undefined;
  const url = new URL(location, hop.url);
  const sameOrigin = url.origin === hop.url.origin;
  if (hop.method !== 'GET' && hop.method !== 'HEAD') return sameOrigin && status >= 307 ? { ...hop, url } : undefined;
  if (sameOrigin) return { ...hop, url };

  // Many servers copy the query into the new address.
  const secrets = new Set(Object.values(credential?.query ?? {}));
  for (const [name, value] of hop.url.searchParams) if (LOOKS_SECRET.test(name) && value) secrets.add(value);
  for (const [name, value] of [...url.searchParams]) if (secrets.has(value)) url.searchParams.delete(name);
  return { ...hop, url, headers: new Headers([...hop.headers].filter(([name]) => HARMLESS_HEADERS.has(name))) };
}

/** Adds a credential, in place of anything of the same name. The rest of the query keeps its exact spelling. */
export function withCredential(hop: Hop, credential: Credential): Hop {
  const headers = new Headers(hop.headers);
  for (const [name, value] of Object.entries(credential.headers)) headers.set(name, value);
  const url = new URL(hop.url);
  const secret = new URLSearchParams(credential.query);
  if (secret.size > 0) {
    const others = url.search
      .slice(1)
      .split('&')
      .filter((pair) => pair && ![...new URLSearchParams(pair).keys()].some((name) => secret.has(name)));
    url.search = [...others, secret.toString()].join('&');
  }
  return { ...hop, url, headers };
}
