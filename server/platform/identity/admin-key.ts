import { createHash, timingSafeEqual } from 'node:crypto';

/** Compares in constant time. With no admin key set, nothing matches. */
export function isAdminKey(given: string | undefined, adminKey: string | undefined): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return Boolean(given && adminKey && timingSafeEqual(digest(given), digest(adminKey)));
}

export function bearerOf(authorization: string | undefined): string | undefined {
  return /^Bearer (.+)$/i.exec(authorization ?? '')?.[1];
}
