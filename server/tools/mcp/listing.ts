import { z } from 'zod';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { neverSent } from '../../platform/outbound/outbound.js';
import { withinTime } from '../../platform/within-time.js';
import { HttpFailure } from '../remote/failure.js';
import { describeResponse } from '../remote/found.js';
import { clip } from '../remote/text.js';
import { type McpLocator, openSession, type SessionRequest } from './open-session.js';
import { RpcFailure, type ServerIdentity, type Session } from './session.js';

const MAX_PAGES = 1000;
const MAX_LIST_CHARS = 32 * 1024 * 1024;
const LIST_TIMEOUT_MS = 60_000;

export const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export interface Listing {
  locator: McpLocator;
  server: ServerIdentity;
  era?: Session['era'];
  tools: unknown[];
  /** Set when the server wants a credential before it lists anything. */
  refusal?: HttpFailure;
}

export type ListingRequest = Omit<SessionRequest, 'locator'> & { url: string };

/** Reads every tool of the server at a URL, over whichever transport it speaks. */
export function listServer(request: ListingRequest): Promise<Listing> {
  return withinTime(request.signal, LIST_TIMEOUT_MS, (signal) => tryTransports({ ...request, signal }));
}

async function tryTransports(request: ListingRequest): Promise<Listing> {
  const { url, signal } = request;
  let failure: unknown;
  for (const transport of ['streamable_http', 'sse'] as const) {
    const locator: McpLocator = { type: 'mcp', url, transport };
    let session: Session | undefined;
    try {
      session = await openSession({ ...request, locator });
      return { locator, server: session.server, era: session.era, tools: await everyPage(session, signal) };
    } catch (error) {
      if (error instanceof HttpFailure && error.wantsCredential) {
        const known = session
          ? locator
          : { ...locator, transport: transport === 'sse' ? transport : guessTransport(url) };
        return { locator: known, server: session?.server ?? {}, tools: [], refusal: error };
      }
      const why = messageOf(error);
      if (session)
        throw new FoyerError('invalid_contract', `The MCP server at ${url} could not list its tools: ${why}`);
      if (error instanceof FoyerError && neverSent(error)) throw error;
      if (neverSent(error) || signal.aborted || (error instanceof HttpFailure && error.status >= 502)) {
        throw new FoyerError('unreachable', `${url} could not be reached: ${why}`);
      }
      // A JSON-RPC error comes from the transport that the server does speak.
      if (failure === undefined || error instanceof RpcFailure) failure = error;
    } finally {
      await session?.close();
    }
  }
  throw await notMcp(request, failure);
}

/** For a server that cannot be asked. */
export function guessTransport(url: string): McpLocator['transport'] {
  return /\/sse\/?$/.test(new URL(url).pathname) ? 'sse' : 'streamable_http';
}

async function everyPage(session: Session, signal: AbortSignal): Promise<unknown[]> {
  if (!session.offersTools) return [];
  const pages: unknown[][] = [];
  const followed = new Set<string>();
  let chars = 0;
  for (let cursor: string | undefined; ; ) {
    const page = pageSchema.safeParse(await session.listTools(cursor, signal)).data;
    if (!page) throw new Error('its answer holds no list of tools');
    pages.push(page.tools);
    chars += JSON.stringify(page.tools).length;
    if (chars > MAX_LIST_CHARS) throw new Error('the list is larger than 32 MB');
    // An empty string is a cursor like any other, but some servers also end their list with one.
    cursor = page.nextCursor ?? undefined;
    if (cursor === undefined) return pages.flat();
    if (cursor === '' && followed.has(cursor)) return withoutRepeats(pages.flat());
    if (followed.has(cursor) || pages.length === MAX_PAGES) throw new Error('its pages never end');
    followed.add(cursor);
  }
}

function withoutRepeats(tools: unknown[]): unknown[] {
  return [...new Map(tools.map((tool) => [JSON.stringify(tool), tool])).values()];
}

async function notMcp({ outbound, url, credential, signal }: ListingRequest, failure: unknown): Promise<FoyerError> {
  const init = { credential, signal, timeoutMs: 10_000, maxBytes: 32 * 1024 * 1024 };
  const found = await outbound.fetch(url, init).then(describeResponse, () => 'nothing');
  const handshake = failure instanceof HttpFailure ? `HTTP ${failure.status}` : clip(messageOf(failure), 200);
  const message = `${url} is not an MCP server: it serves ${found}. The handshake ended with: ${handshake}`;
  return new FoyerError('invalid_contract', message);
}
