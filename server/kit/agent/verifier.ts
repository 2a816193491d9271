import { createRemoteJWKSet } from 'jose/jwks/remote';
import { jwtVerify } from 'jose/jwt/verify';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import type { Caller } from '../../../shared/user.js';

export interface VerifierOptions {
  /** Foyer's public URL, which is the tokens' issuer. A function is read on each call, for a URL not yet known. */
  foyerUrl: string | (() => string);
  /** The id that this agent was approved under, which is the tokens' audience. */
  agentId: string;
  /** Who may call. Any tenant of that Foyer can submit an agent under any id, so there is no default. */
  tenants: string[] | '*';
  /** Default: `/.well-known/jwks.json` under `foyerUrl`. */
  jwksUrl?: string;
}

/** Takes an `Authorization` header or a bare token. Throws `invalid_token`, `forbidden` or `unreachable`. */
export type Verifier = (authorization: string | undefined) => Promise<Caller>;

/** Failures of the key set's server, which say nothing about the token. */
const KEYS_UNAVAILABLE = /^ERR_(JWKS_TIMEOUT|JWKS_INVALID|JOSE_GENERIC)$/;

export function createVerifier({ foyerUrl, agentId, tenants, jwksUrl }: VerifierOptions): Verifier {
  if (typeof foyerUrl !== 'function' && !URL.canParse(foyerUrl)) {
    throw new FoyerError('invalid_config', 'foyerUrl must be the full URL of Foyer, such as https://chat.example.com.');
  }
  if (!agentId) throw new FoyerError('invalid_config', 'agentId must be the id that this agent is approved under.');
  if (tenants !== '*' && !Array.isArray(tenants)) {
    throw new FoyerError('invalid_config', `tenants must list who may call this agent, such as ['acme'], or be '*'.`);
  }
  let keys: { issuer: string; find: ReturnType<typeof createRemoteJWKSet> } | undefined;

  return async (authorization) => {
    const token = authorization?.replace(/^Bearer\s+/i, '');
    if (!token) throw new FoyerError('invalid_token', 'The request has no bearer token from Foyer.');
    const issuer = (typeof foyerUrl === 'function' ? foyerUrl() : foyerUrl).replace(/\/+$/, '');
    if (keys?.issuer !== issuer) {
      const url = new URL(jwksUrl ?? `${issuer}/.well-known/jwks.json`);
      keys = { issuer, find: createRemoteJWKSet(url, { cooldownDuration: 1000 }) };
    }
    const { payload } = await jwtVerify(token, keys.find, {
      algorithms: ['ES256'],
      issuer: [issuer, `${issuer}/`],
      audience: agentId,
      requiredClaims: ['exp', 'sub', 'tenant'],
      clockTolerance: 30,
    }).catch((cause: unknown) => {
      const code = isRecord(cause) ? String(cause.code) : '';
      if (code.startsWith('ERR_J') && !KEYS_UNAVAILABLE.test(code)) {
        throw new FoyerError('invalid_token', `The token was refused: ${messageOf(cause)}.`, { cause });
      }
      throw new FoyerError('unreachable', `Could not read the keys of ${issuer}.`, { cause });
    });

    const tenant = String(payload.tenant);
    if (tenants !== '*' && !tenants.includes(tenant)) {
      throw new FoyerError('forbidden', `This agent does not serve tenant "${tenant}".`);
    }
    const { sub, name, email, signed_in } = payload;
    return {
      tenant,
      user: {
        id: String(sub),
        signedIn: signed_in === true,
        ...(typeof name === 'string' && { name }),
        ...(typeof email === 'string' && { email }),
        attributes: {},
      },
    };
  };
}
