import { z } from 'zod';
import type { WireError } from '../errors.js';
import { MAX_NOTE_CHARS } from '../limits.js';
import type { FilePart } from '../messages.js';
import { type ConversationSummary, personName, resendId } from './conversations.js';

const words = z.string().regex(/\S/, 'must not be empty');

export const assignSchema = z.strictObject({
  /** A member of staff by `id`, or someone with no account by `name`. Null: nobody. */
  to: z.union([z.strictObject({ id: z.string().min(1).max(100) }), z.strictObject({ name: personName }), z.null()]),
  /** Who assigns. If a colleague is in the conversation, it is a `conflict`. */
  operator: personName.optional(),
});

export const noteSchema = z.strictObject({
  text: words.max(MAX_NOTE_CHARS),
  author: personName.optional(),
  /** Makes a resend harmless. */
  id: resendId.optional(),
});

export const typingSchema = z.strictObject({
  operator: personName,
  /** False once they have stopped. */
  typing: z.boolean().default(true),
  /** It is a private note, so only colleagues are told. */
  note: z.boolean().default(false),
});

export const attachSchema = z.strictObject({ name: z.string().min(1).max(1000), base64: z.string() });

export const shortcutSchema = z
  .string()
  .transform((typed) => typed.trim().replace(/^\//, '').normalize().toLowerCase())
  .pipe(z.string().regex(/^[\p{L}\p{M}\p{N}_-]{1,40}$/u, 'must be one word of up to 40 letters, digits, "_" or "-"'));

export const savedReplySchema = z.strictObject({
  /** Markdown. The console fills in `{{customer}}` and `{{me}}`. */
  text: words.max(10_000),
  /** Makes it a `conflict` if the shortcut is taken. */
  ifNew: z.boolean().optional(),
});

export type AssignOptions = z.input<typeof assignSchema>;
export type NewNote = z.input<typeof noteSchema>;
export type TypingOptions = z.input<typeof typingSchema>;

/** For staff alone. It is no message: no chat, model, event or mail gets it. An export of the user's data does. */
export interface Note {
  id: string;
  text: string;
  author?: string;
  authorId?: string;
  /** ISO 8601. */
  createdAt: string;
}

export interface SavedReply {
  shortcut: string;
  text: string;
}

/** A conversation that needs staff: it has a `handoff`, or approvals that wait, or both. */
export interface InboxEntry extends ConversationSummary {
  tenant: string;
  /** When its hand-off reached its status, in ISO 8601. */
  since?: string;
  /** The customer has written, and staff have not replied. */
  unanswered: boolean;
  approvals: { id: string; title: string; createdAt: string }[];
  noteCount: number;
}

/** Someone has begun or stopped typing. With no further word, it lapses after six seconds. */
export interface Typist {
  tenant: string;
  conversationId: string;
  role: 'user' | 'operator';
  /** Of a member of staff. `staffId` is there if they have an account. */
  name?: string;
  staffId?: string;
  typing: boolean;
  /** It is a private note, so the customer is not told. */
  note?: boolean;
}

export type InboxEvent =
  /** The whole inbox, in place of what you had. It comes first, and again after a lost connection. */
  | { type: 'snapshot'; entries: InboxEntry[] }
  | { type: 'entry'; entry: InboxEntry }
  | { type: 'removed'; tenant: string; conversationId: string }
  /** The conversation that you follow has changed, or its notes have: read it again. */
  | { type: 'changed'; conversationId: string }
  | ({ type: 'typing' } & Typist)
  /** The connection is lost, and is being tried again. */
  | { type: 'offline' }
  /** The watch is over: the key or session no longer holds, or the page's origin is refused. */
  | { type: 'closed'; error: WireError };

export interface InboxWatch {
  /** Also hear of changes to one conversation, in the inbox or not. With no id, to none. */
  follow(conversationId?: string): void;
  close(): void;
}

export interface InboxApi {
  /** What needs staff: up to 1,000 hand-offs, 1,000 conversations with approvals, and the latest 200 missed requests. */
  list(): Promise<InboxEntry[]>;
  /** Whether it is within office hours. If not, `backAt` is the next opening, in ISO 8601. */
  hours(): Promise<{ open: boolean; backAt?: string }>;
  /** Gives a hand-off to a colleague. If you were in the conversation, the customer waits for them. */
  assign(conversationId: string, options: AssignOptions): Promise<void>;
  /** Tells the customer and colleagues. Repeat it every three seconds while it is true. */
  typing(conversationId: string, options: TypingOptions): Promise<void>;
  /** Stores a file of up to 10 MB. Give its id to `conversations.post` within a day. */
  attach(conversationId: string, file: { name: string; base64: string }): Promise<FilePart>;
  /** The oldest first. */
  notes(conversationId: string): Promise<Note[]>;
  addNote(conversationId: string, note: NewNote): Promise<Note>;
  /** A member of staff may delete only their own. Resolves to whether there was one. */
  deleteNote(conversationId: string, noteId: string): Promise<boolean>;
}

export interface SavedRepliesApi {
  /** In the order of their shortcuts. */
  list(): Promise<SavedReply[]>;
  put(shortcut: string, reply: { text: string; ifNew?: boolean }): Promise<SavedReply>;
  delete(shortcut: string): Promise<boolean>;
}
