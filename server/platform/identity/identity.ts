import { createHash, randomBytes } from 'node:crypto';
import { decodeProtectedHeader, errors, type JWTPayload, jwtVerify, SignJWT } from 'jose';
import type { Collection, Db } from 'mongodb';
import { z } from 'zod';
import { FoyerError } from '../../../shared/errors.js';
import type { Handshake } from '../../../shared/requests.js';
import type { UserProfile } from '../../../shared/user.js';
import { ANONYMOUS_PREFIX, type User } from '../../../shared/user.js';
import type { Keyring } from './keyring.js';

const VISITOR_KEY = 'foyer-visitor';
const VISITOR_SEED = /^seed:[0-9a-f]{24}:\d+$/;
const DEFAULT_LIFE_SECONDS = 60 * 60;
const MAX_TOKEN_CHARS = 8192;
/** A visitor is joined to another once for each origin that they come to. */
const MAX_JOINS = 16;

const profileSchema = z.object({
  id: z
    .union([z.string().min(1).max(256), z.int().transform(String)], 'must be a string of 1 to 256 characters')
    .refine(
      (id) => !id.startsWith(ANONYMOUS_PREFIX),
      `must not start with "${ANONYMOUS_PREFIX}", which marks anonymous visitors`,
    ),
  name: z.string().nullish(),
  email: z.string().nullish(),
  // PHP writes an empty map as [].
  attributes: z.preprocess(
    (value) => (Array.isArray(value) && value.length === 0 ? {} : value),
    z.record(z.string(), z.json()).nullish(),
  ),
});

export interface Admission {
  user: User;
  /** An anonymous visitor's token. */
  token?: string;
  /** When a signed token ends, in epoch milliseconds. */
  expiresAt?: number;
}

export interface IdentityOptions {
  db: Db;
  keyring: Keyring;
  secretsOf(tenant: string): Promise<[string, ...string[]]>;
  /** Gives all that a visitor has to the user that they signed in as, or were joined to. It may be asked twice. */
  move(tenant: string, visitorId: string, user: User): Promise<void>;
}

interface RetiredVisitor {
  _id: string;
  tenant: string;
  /** Present until the move is complete. */
  movingTo?: string;
  /** The visitor whom this one has been joined to, and whom its token now stands for. */
  became?: string;
}

/** Says who is chatting: a user whom the site has signed, or an anonymous visitor. */
export class Identity {
  readonly #options: IdentityOptions;
  readonly #retired: Collection<RetiredVisitor>;

  constructor(options: IdentityOptions) {
    this.#options = options;
    this.#retired = options.db.collection('retired_visitors');
  }

  async signUser(
    tenant: string,
    profile: UserProfile,
    { expiresInSeconds = DEFAULT_LIFE_SECONDS } = {},
  ): Promise<string> {
    const { id, ...claims } = parseProfile(profile, 'invalid_request', 'signUser');
    if (!Number.isFinite(expiresInSeconds))
      throw new FoyerError('invalid_request', 'signUser: "expiresInSeconds" must be a number.');
    const [secret] = await this.#options.secretsOf(tenant);
    const expiry = Math.ceil(Date.now() / 1000 + expiresInSeconds);
    const token = await new SignJWT({ ...claims, sub: id, aud: tenant, exp: expiry })
      .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
      .setIssuedAt()
      .sign(Buffer.from(secret));
    if (token.length > MAX_TOKEN_CHARS)
      throw new FoyerError(
        'too_large',
        `signUser: a token holds at most ${MAX_TOKEN_CHARS} characters. Pass fewer "attributes".`,
      );
    return token;
  }

  async admit({ tenant, token, anonymousToken, nextVisitor }: Handshake): Promise<Admission> {
    const kept = anonymousToken ? await this.#readVisitor(tenant, anonymousToken) : undefined;
    if (!token)
      return (
        (kept && (await this.#returning(tenant, kept))) ??
        (nextVisitor ? await this.admit({ tenant, anonymousToken: nextVisitor }) : undefined) ??
        this.#issue(tenant, ANONYMOUS_PREFIX + randomBytes(16).toString('base64url'))
      );
    if (keyIdOf(token) === VISITOR_KEY) {
      const visitor = await this.#readVisitor(tenant, token);
      const admission = visitor && (await this.#returning(tenant, visitor));
      if (admission) return admission;
      throw new FoyerError(
        'invalid_token',
        "This visitor's token is no longer valid: they have signed in, or it is another tenant's. Connect without it.",
      );
    }
    const admission = await this.#readUser(tenant, token);
    if (kept) await this.#retire(tenant, (await this.#latest(tenant, kept.user.id)).id, admission.user);
    return admission;
  }

  /** For a visitor who has come to another origin in the same browser, where `resident` was. The two are one from now on. */
  join(tenant: string, visitor: User, resident: User): Promise<void> {
    return resident.signedIn ? this.#retire(tenant, visitor.id, resident) : this.#retire(tenant, resident.id, visitor);
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#retired.deleteMany({ tenant });
  }

  async #returning(tenant: string, visitor: Admission): Promise<Admission | undefined> {
    const { id, isRetired } = await this.#latest(tenant, visitor.user.id);
    if (isRetired) return undefined;
    return id === visitor.user.id ? visitor : this.#issue(tenant, id);
  }

  /** The visitor that this one is by now. A join that was cut short is finished on the way. */
  async #latest(tenant: string, id: string, joins = 0): Promise<{ id: string; isRetired: boolean }> {
    const record = await this.#retired.findOne({ _id: id });
    if (!record?.became || joins === MAX_JOINS) return { id, isRetired: record !== null };
    if (record.movingTo) await this.#retire(tenant, id, { id: record.became, signedIn: false, attributes: {} });
    return this.#latest(tenant, record.became, joins + 1);
  }

  /** The first user to present a visitor's token gets the move. If it is cut short, only that user can finish it. */
  async #retire(tenant: string, visitorId: string, user: User): Promise<void> {
    const claim = { $setOnInsert: { tenant, movingTo: user.id, ...(!user.signedIn && { became: user.id }) } };
    const record = await this.#retired.findOneAndUpdate({ _id: visitorId }, claim, {
      upsert: true,
      returnDocument: 'after',
    });
    if (record?.movingTo !== user.id) return;
    await this.#options.move(tenant, visitorId, user);
    await this.#retired.updateOne({ _id: visitorId }, { $unset: { movingTo: '' } });
  }

  /** The same id and key always give the same token, and a visitor who comes back under an old key gets a new one. */
  async #issue(tenant: string, id: string): Promise<Admission> {
    const [key] = this.#options.keyring.keys('visitor');
    const token = await new SignJWT({ sub: id, aud: tenant })
      .setProtectedHeader({ alg: 'HS256', kid: VISITOR_KEY })
      .sign(key);
    return { user: { id, signedIn: false, attributes: {} }, token };
  }

  async #readVisitor(tenant: string, token: string): Promise<Admission | undefined> {
    if (VISITOR_SEED.test(token)) {
      const digest = createHash('sha256').update(`${tenant}\n${token}`).digest();
      return this.#issue(tenant, ANONYMOUS_PREFIX + digest.subarray(0, 16).toString('base64url'));
    }
    const claims = await verify(token, this.#options.keyring.keys('visitor'), tenant, ['sub']).catch(() => undefined);
    return claims?.sub ? this.#issue(tenant, claims.sub) : undefined;
  }

  async #readUser(tenant: string, token: string): Promise<Admission> {
    const keys = (await this.#options.secretsOf(tenant)).map((secret) => Buffer.from(secret));
    const claims = await verify(token, keys, tenant, ['sub', 'exp']).catch((error: unknown) => {
      throw explain(error, tenant);
    });
    const { id, name, email, attributes } = parseProfile({ ...claims, id: claims.sub }, 'invalid_token', 'The token');
    const user = {
      id,
      signedIn: true,
      name: name ?? undefined,
      email: email ?? undefined,
      attributes: attributes ?? {},
    };
    return { user, expiresAt: (claims.exp ?? 0) * 1000 };
  }
}

async function verify(
  token: string,
  keys: Uint8Array[],
  audience: string,
  requiredClaims: string[],
): Promise<JWTPayload> {
  for (const key of keys) {
    try {
      return (await jwtVerify(token, key, { algorithms: ['HS256'], audience, requiredClaims })).payload;
    } catch (error) {
      if (!(error instanceof errors.JWSSignatureVerificationFailed)) throw error;
    }
  }
  throw new errors.JWSSignatureVerificationFailed();
}

function keyIdOf(token: string): string | undefined {
  try {
    return decodeProtectedHeader(token).kid;
  } catch {
    return undefined;
  }
}

function parseProfile(
  profile: unknown,
  code: 'invalid_request' | 'invalid_token',
  subject: string,
): z.infer<typeof profileSchema> {
  const { data, error } = profileSchema.safeParse(profile);
  if (data) return data;
  const named = (path: PropertyKey[]): string =>
    code === 'invalid_token' && path[0] === 'id' ? 'sub' : path.join('.');
  throw new FoyerError(
    code,
    `${subject}: ${error.issues.map(({ path, message }) => `"${named(path)}" ${message}`).join('; ')}.`,
  );
}

export function tokenExpired(): FoyerError {
  return new FoyerError(
    'token_expired',
    "The user's token has expired. Sign a new one, or give identify a function that fetches one.",
  );
}

function explain(error: unknown, tenant: string): FoyerError {
  if (error instanceof errors.JWTExpired) return tokenExpired();
  const cause =
    error instanceof errors.JWSSignatureVerificationFailed
      ? `was not signed with the identity secret of tenant "${tenant}"`
      : error instanceof errors.JWTClaimValidationFailed
        ? `has a missing or wrong "${error.claim}" claim`
        : 'is not an HS256 JWT';
  return new FoyerError(
    'invalid_token',
    `The user's token ${cause}. It needs "sub", "exp" and "aud": "${tenant}", and that tenant's secret.`,
  );
}
