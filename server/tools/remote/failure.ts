import { z } from 'zod';
import { messageOf } from '../../../shared/errors.js';
import { parseJson } from '../../../shared/json.js';
import { neverSent } from '../../platform/outbound/outbound.js';
import type { CallOutcome } from '../contracts/adapter.js';
import { challengeParameter } from '../contracts/oauth-discovery.js';
import { startOfBody } from './start-of-body.js';
import { clip } from './text.js';

const errorBody = z.object({ error: z.union([z.string(), z.object({ message: z.string() })]) });

/** An HTTP answer outside 2xx. The protocol libraries drop the headers and the status that say what to do next. */
export class HttpFailure extends Error {
  override readonly name = 'HttpFailure';
  readonly status: number;
  /** The `WWW-Authenticate` header. */
  readonly challenge: string | undefined;

  constructor(response: Response, body: string) {
    const said = errorBody.safeParse(parseJson(body)).data?.error ?? (body.trimStart().startsWith('<') ? '' : body);
    const words = clip(typeof said === 'string' ? said : said.message, 500);
    super(`HTTP ${response.status}${words ? `: ${words}` : ''}`);
    this.status = response.status;
    this.challenge = response.headers.get('www-authenticate') ?? undefined;
  }

  static async read(response: Response): Promise<HttpFailure> {
    return new HttpFailure(response, await startOfBody(response).catch(() => ''));
  }

  get wantsCredential(): boolean {
    if (this.status === 401) return true;
    return this.status === 403 && challengeParameter(this.challenge, 'error') === 'insufficient_scope';
  }
}

/** What a failed request says about the call. `sent` is false while only a handshake has gone out. */
export function outcomeOfFailure(error: unknown, sent: boolean): CallOutcome {
  if (error instanceof HttpFailure) {
    if (error.wantsCredential) {
      const scopes = challengeParameter(error.challenge, 'scope')?.split(' ').filter(Boolean);
      // A 401 may list scopes too, but it is the token that failed, and a refresh may be all that it needs.
      return error.status === 403 && scopes?.length ? { status: 'unauthorized', scopes } : { status: 'unauthorized' };
    }
    if (error.status === 403)
      return { status: 'refused', reason: `The agent answered ${error.message}`, forbidden: true };
    // After a POST, these redirects can mean "done, see over there".
    const mayHaveRun = error.status >= 500 || error.status === 302 || error.status === 303;
    if (!mayHaveRun) return { status: 'refused', reason: `The agent answered ${error.message}` };
    if (sent) return { status: 'unknown', reason: `The agent answered ${error.message}` };
  }
  if (!sent || neverSent(error)) {
    return { status: 'refused', reason: `The agent could not be reached: ${messageOf(error)}`, unreachable: true };
  }
  return { status: 'unknown', reason: `No result came back: ${messageOf(error)}` };
}
