import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { FoyerError } from '../../../shared/errors.js';

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Derives every key from the process's secret. Earlier secrets still open and verify; only the first seals and signs. */
export class Keyring {
  readonly #secrets: [string, ...string[]];
  readonly #derived = new Map<string, [Uint8Array, ...Uint8Array[]]>();

  constructor(secret: string, previousSecrets: string[] = []) {
    this.#secrets = [secret, ...previousSecrets];
  }

  /** 32-byte keys for one purpose, the current one first. */
  keys(purpose: string): [Uint8Array, ...Uint8Array[]] {
    const derive = (secret: string): Uint8Array => new Uint8Array(hkdfSync('sha256', secret, 'foyer', purpose, 32));
    const [current, ...previous] = this.#secrets;
    const keys = this.#derived.get(purpose) ?? [derive(current), ...previous.map(derive)];
    this.#derived.set(purpose, keys);
    return keys;
  }

  /** Encrypts `text` so that it opens only with the same `context`: a copy in another record is useless. */
  seal(text: string, context: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.keys('seal')[0], iv).setAAD(Buffer.from(context));
    const body = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
    return `v1.${Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64url')}`;
  }

  /** The same text, sealed under the current secret. */
  reseal(sealed: string, context: string): string {
    return this.seal(this.open(sealed, context), context);
  }

  opens(sealed: string, context: string): boolean {
    try {
      this.open(sealed, context);
      return true;
    } catch {
      return false;
    }
  }

  open(sealed: string, context: string): string {
    const bytes = Buffer.from(sealed.slice('v1.'.length), 'base64url');
    for (const key of this.keys('seal')) {
      try {
        const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, IV_BYTES), {
          authTagLength: TAG_BYTES,
        });
        decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
        return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString(
          'utf8',
        );
      } catch {
        // Sealed under another of the secrets, or under none of them.
      }
    }
    throw new FoyerError(
      'invalid_config',
      'A stored credential cannot be decrypted with this "secret". Use the secret that stored it, or list that one in "previousSecrets".',
    );
  }
}
