import { claimsOf } from '../client/claims.js';
import { type Presence, UNKNOWN } from '../loader/presence.js';

/** For this long, the token that told who is signing in also serves their connection, which spares the site a call. */
const FIRST_TOKEN_MS = 5000;
const LENDER_PATIENCE_MS = 3000;

/** The token for one connection. If it turns out to be someone else's, the page's chats have closed before it is used. */
export async function pageToken(presence: Presence): Promise<string> {
  if (presence.borrowed && claimsOf(`${presence.source}`).expiresAt < Date.now()) await renewed(presence);
  const { source = '', first } = presence;
  presence.first = undefined;
  if (typeof source === 'string') return source;
  if (first?.token && first.at > Date.now() - FIRST_TOKEN_MS) return first.token;
  const token = await source();
  const { user } = claimsOf(token);
  presence.check();
  // What was asked for while the user was unknown was asked for by this one.
  if ((user || UNKNOWN) !== presence.user && source === presence.source)
    presence.name(token, presence.user === UNKNOWN ? presence.since : ++presence.turn);
  return token;
}

function renewed(presence: Presence): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      presence.listeners.delete(done);
      resolve();
    };
    presence.listeners.add(done);
    setTimeout(done, LENDER_PATIENCE_MS);
    presence.ask();
  });
}
