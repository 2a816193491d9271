import type { JsonObject } from './json.js';

/** The built-in page tool. */
export const OPEN_PAGE = 'open_page';
/** Characters of JSON in a page tool's result. The rest is cut off. */
export const MAX_PAGE_RESULT_CHARS = 16_000;
export const MAX_PAGE_REASON_CHARS = 500;
export const MAX_PAGE_TOOLS = 200;

/** A call that one tab is to run. It is never drawn, and is in a reply only while that is being written. */
export interface PageCardContent {
  kind: 'page';
  title: string;
  description?: undefined;
  tool: string;
  arguments: JsonObject;
  /** The tab in which the customer acted. */
  tab: string;
  /** The one page load that has been allowed to run it. */
  takenBy?: string;
}

/** The result of `open_page` where the conversation cannot go along. */
export const CHAT_STAYS_BEHIND =
  'The page was opened, but this chat could not follow. The customer finds it again by going back.';

/** The answer to a page that shows a pass. It is empty where the conversation may not go on there. */
export interface Welcome {
  conversationId?: string;
  /** The page must find out whether its tab came through the relay, and show the pass again. */
  mustCheck?: true;
}
