import { z } from 'zod';
import type { JsonObject } from '../json.js';
import type { RememberedAction } from './rules.js';

export const userFilterSchema = z.strictObject({
  /** Parts of a name, an email address or an id, in any order and case, with or without accents. */
  search: z.string().max(200).optional(),
  /** Default: both those who have signed in and visitors. */
  signedIn: z.boolean().optional(),
});

export const userQuerySchema = userFilterSchema.extend({
  /** The `next` of the page before. */
  after: z.string().optional(),
  limit: z.int().min(1).max(200).default(50),
});

export type UserFilter = z.input<typeof userFilterSchema>;
export type UserQuery = z.input<typeof userQuerySchema>;

/** Times in these shapes are ISO 8601. */
export interface UserSummary {
  id: string;
  signedIn: boolean;
  /** These two are as their token last gave them. */
  name?: string;
  email?: string;
  /** The latest address that they typed for staff. It may be anybody's. */
  leftEmail?: string;
  conversations: number;
  /** When their first conversation began, and when their last message came. Absent if no conversation is left. */
  firstAt?: string;
  lastAt?: string;
}

export interface UserPage {
  users: UserSummary[];
  /** Present when there are more: pass it as `after`. */
  next?: string;
  /** Present while this many conversations are still to be read, as just after an upgrade. Ask again soon. */
  pending?: number;
}

/** An agent that the user has added, or for which Foyer holds their credential. The credential is never given. */
export interface UserConnection {
  agentId: string;
  installedAt?: string;
  connectedAt?: string;
  /** These three come with `connectedAt`. */
  method?: string;
  provider?: string;
  scopes?: string[];
}

export interface UserDetail extends UserSummary {
  /** From their token. */
  attributes: JsonObject;
  /** Their latest 100 calls other than reads, of the last 90 days, that were done or may have been. The newest first. */
  actions: UserAction[];
  connections: UserConnection[];
}

export interface UserAction extends RememberedAction {
  /** It may have been deleted since. */
  conversationId: string;
  turnId: string;
}
