/** Bytes in one inbound socket event. A larger one is answered with `too_large`. */
export const MAX_EVENT_BYTES = 128 * 1024;
/** Characters of JSON in the context that a page sends with a message. */
export const MAX_CONTEXT_CHARS = 4000;
/** Messages in one page of a conversation. */
export const MESSAGE_PAGE = 40;
/** Bytes in one attachment, whatever the tenant allows. */
export const MAX_UPLOAD_BYTES = 10 * 1024 * 1024;
export const MAX_FILES_PER_MESSAGE = 5;

/** How far back the `actions` of a rule go. */
export const ACTION_DAYS = 90;

/** Whoever is typing says so this often, and is shown as typing for this long after. */
export const TYPING_EVERY_MS = 3000;
export const TYPING_LIFE_MS = 6000;
/** Characters in one private note. */
export const MAX_NOTE_CHARS = 5000;

/** A file that becomes a document of the knowledge. */
export const MAX_FILE_BYTES = 50 * 1024 * 1024;
/** For each of a person's tenants. Older ones are in the list of conversations. */
export const MAX_MISSED_IN_INBOX = 200;
