import { createPrivateKey, generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { calculateJwkThumbprint, type JSONWebKeySet, type JWK, SignJWT } from 'jose';
import type { Collection, Db } from 'mongodb';
import type { Caller } from '../../../shared/user.js';
import type { Keyring } from './keyring.js';

const LIFETIME_SECONDS = 120;
const KEY_ID = 'current';
const CONTEXT = 'agent-token-key';

interface SigningKey {
  _id: string;
  public_jwk: JWK;
  /** The private key, as PKCS #8. */
  sealed: string;
}

interface Options {
  db: Db;
  keyring: Keyring;
  /** The server's public URL, which may be known only once it listens. */
  issuer: () => string;
}

/** Signs the short-lived tokens that tell a remote agent who is calling. Every process shares one key. */
export class AgentTokens {
  readonly issuer: () => string;
  readonly #keys: Collection<SigningKey>;
  readonly #keyring: Keyring;
  readonly #key: SigningKey;
  #privateKey?: KeyObject;

  private constructor({ keyring, issuer }: Options, keys: Collection<SigningKey>, key: SigningKey) {
    this.issuer = issuer;
    this.#keys = keys;
    this.#keyring = keyring;
    this.#key = key;
  }

  static async open(options: Options): Promise<AgentTokens> {
    const keys = options.db.collection<SigningKey>('agent_token_keys');
    const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const jwk: JWK = publicKey.export({ format: 'jwk' });
    const candidate = {
      public_jwk: { ...jwk, kid: await calculateJwkThumbprint(jwk), alg: 'ES256', use: 'sig' },
      sealed: options.keyring.seal(privateKey.export({ format: 'pem', type: 'pkcs8' }).toString(), CONTEXT),
    };
    const earlier = await keys.findOneAndUpdate({ _id: KEY_ID }, { $setOnInsert: candidate }, { upsert: true });
    return new AgentTokens(options, keys, earlier ?? { _id: KEY_ID, ...candidate });
  }

  /** An ES256 JWT that only the agent `agentId` should accept. */
  async mint({ tenant, user }: Caller, agentId: string): Promise<string> {
    this.#privateKey ??= createPrivateKey(this.#keyring.open(this.#key.sealed, CONTEXT));
    return new SignJWT({ tenant, signed_in: user.signedIn, name: user.name, email: user.email })
      .setProtectedHeader({ alg: 'ES256', typ: 'JWT', kid: this.#key.public_jwk.kid })
      .setIssuer(this.issuer())
      .setSubject(user.id)
      .setAudience(agentId)
      .setIssuedAt()
      .setExpirationTime(`${LIFETIME_SECONDS}s`)
      .setJti(randomUUID())
      .sign(this.#privateKey);
  }

  jwks(): JSONWebKeySet {
    return { keys: [this.#key.public_jwk] };
  }

  /** Encrypts the key again under the current secret. */
  async reseal(): Promise<void> {
    const sealed = this.#keyring.reseal(this.#key.sealed, CONTEXT);
    await this.#keys.updateOne({ _id: KEY_ID }, { $set: { sealed } });
  }
}
