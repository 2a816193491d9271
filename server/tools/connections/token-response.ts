import { decodeJwt } from 'jose';
import { z } from 'zod';
import { isRecord } from '../../../shared/json.js';
import { OAuthFailure, safeCode } from './oauth-failure.js';

export interface Tokens {
  access_token: string;
  refresh_token?: string;
  /** Seconds. */
  expires_in?: number;
  /** Absent when the server granted what was asked for. */
  scopes?: string[];
  /** The remote account, where a token names it. */
  subject?: string;
}

/** These need a proof with each request. Any other type, such as Slack's `bot` and `user`, goes as a bearer token. */
const NEEDS_PROOF = /^(dpop|mac|pop)$/i;
/** How servers that have no error code for it say that a refresh token is dead. */
const DEAD_REFRESH_TOKEN = /\b(invalid|bad|expired|revoked)[ _]refresh[ _]token/i;

const text = z.string().min(1).optional().catch(undefined);
const seconds = z
  .union([
    z.number(),
    z
      .string()
      .regex(/^\d+(\.\d+)?$/)
      .transform(Number),
  ])
  .pipe(z.number().min(0));
const moment = z
  .union([seconds.transform((epoch) => epoch * 1000), z.iso.datetime({ offset: true }).transform(Date.parse)])
  .optional()
  .catch(undefined);

/** The code or refresh token is spent by now, so a flaw in anything but the access token must not cost the grant. */
const grantSchema = z.object({
  access_token: z.string().min(1),
  token_type: text,
  refresh_token: text,
  id_token: text,
  expires_in: seconds.optional().catch(undefined),
  expires_at: moment,
  expires_on: moment,
  scope: z
    .union([z.array(z.string()), z.string().transform((names) => names.split(/[\s,]+/).filter(Boolean))])
    .optional()
    .catch(undefined),
});

/** Reads a token endpoint's answer as providers really write it. Fails with an `OAuthFailure`. */
export async function tokensFrom(response: Response): Promise<Tokens> {
  const body = await fieldsOf(response);
  // Slack nests the user's token when the app asked for no bot's.
  const grant = grantSchema.safeParse(body).data ?? grantSchema.safeParse(body.authed_user).data;
  if (!response.ok || !grant) throw refusal(response.status, body);
  const { access_token, token_type = '', refresh_token, id_token, expires_in, scope } = grant;
  if (NEEDS_PROOF.test(token_type)) throw new OAuthFailure(`the token is of type ${token_type}, not a bearer token`);
  const end = grant.expires_at ?? grant.expires_on ?? 0;
  return {
    access_token,
    refresh_token,
    expires_in: expires_in ?? (end > Date.now() ? (end - Date.now()) / 1000 : undefined),
    scopes: scope?.length ? scope : undefined,
    subject: subjectOf(id_token) ?? subjectOf(access_token),
  };
}

/** The members of a JSON object or, as GitHub can answer, of a form. */
export async function fieldsOf(response: Response): Promise<Record<string, unknown>> {
  const isForm = response.headers.get('content-type')?.includes('x-www-form-urlencoded');
  const reading = isForm
    ? response.text().then((form) => Object.fromEntries(new URLSearchParams(form)))
    : response.json();
  const body: unknown = await reading.catch(() => undefined);
  return isRecord(body) ? body : {};
}

function refusal(status: number, body: Record<string, unknown>): OAuthFailure {
  const isVerdict = status < 500 && status !== 429 && (status >= 400 || body.error !== undefined);
  if (!isVerdict) return new OAuthFailure(`the token endpoint answered ${status} with no token`);
  const code = safeCode(body.error ?? body.status);
  const error = !code.includes('client') && DEAD_REFRESH_TOKEN.test(JSON.stringify(body)) ? 'invalid_grant' : code;
  return new OAuthFailure(`the token endpoint answered ${status} (${code})`, error);
}

/** A token only labels the account here, and came straight from the server, so it is not verified. */
function subjectOf(token = ''): string | undefined {
  try {
    const { sub } = decodeJwt(token);
    return typeof sub === 'string' ? sub : undefined;
  } catch {
    return undefined;
  }
}
