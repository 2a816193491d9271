import type { JsonObject } from './json.js';

/** The person who chats. An anonymous visitor's id starts with `anon:`, which no signed-in user's may. */
export interface User {
  id: string;
  signedIn: boolean;
  name?: string;
  email?: string;
  attributes: JsonObject;
}

/** A verified user of one tenant. */
export interface Caller {
  tenant: string;
  user: User;
}

export const ANONYMOUS_PREFIX = 'anon:';

export type UserProfile = Pick<User, 'id' | 'name' | 'email'> & Partial<Pick<User, 'attributes'>>;
