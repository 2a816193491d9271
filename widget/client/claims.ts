/** What a token says of itself. This only tells one user's things from another's: the server is what verifies it. */
export function claimsOf(token: string): { sub?: unknown; aud?: unknown; iat?: unknown; exp?: unknown } {
  try {
    return { ...JSON.parse(atob(`${token.split('.')[1]}`.replace(/-/g, '+').replace(/_/g, '/'))) };
  } catch {
    return {};
  }
}

/** Empty if the token cannot be read. */
export const userOf = (token: string): string => `${claimsOf(token).sub ?? ''}`;
