/** What a token says of itself. This only tells one user's things from another's: the server is what verifies it. */
export function claimsOf(token: string): { user: string; tenant: string; expiresAt: number } {
  try {
    const { sub, aud, exp } = JSON.parse(atob((token.split('.')[1] ?? '').replace(/-/g, '+').replace(/_/g, '/')));
    return { user: `${sub ?? ''}`, tenant: `${aud}`, expiresAt: exp * 1000 };
  } catch {
    return { user: '', tenant: '', expiresAt: 0 };
  }
}
