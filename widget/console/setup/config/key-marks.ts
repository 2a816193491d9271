/** What the server shows in place of a key that it holds. Put back, it keeps that key. */
export const HIDDEN = '[hidden]';
/** Stands for a key that was typed and not saved before a reload. */
export const FORGOTTEN = '[type it again]';
