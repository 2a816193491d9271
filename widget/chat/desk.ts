import { isRecord } from '../../shared/json.js';
import type { Feedback, FilePart } from '../../shared/messages.js';
import type { Chat } from '../client/chat.js';
import type { Target } from '../client/follower.js';
import type { Letter } from '../client/outbox.js';
import { Shelf } from './shelf.js';
import { Stored } from './storage.js';

/** `started`: it has a message, so the customer can find it again. */
const NOWHERE = { conversationId: '', fresh: false, started: false };

/** What has been typed into a form, by the name of each control. */
export type Entries = Record<string, string[]>;

/** What one person has begun in one chat, and the server does not have yet. */
export class Desk {
  /** Set by `earlier-desk.ts`, in a tab that has a use for it. */
  static openEarlier?: (key: string, user: string, desk: Desk) => void;
  /** Shared by every chat in the browser, so that any of them sends what a closed tab could not. */
  readonly letters: Shelf<Letter>;
  readonly forms: Shelf<Entries>;
  /** By message, until the server has them. */
  readonly ratings: Shelf<{ feedback: Feedback | null }>;
  /** The names of files that are on their way. A file does not outlive its page, so the next page says that it was lost. */
  readonly uploads: Shelf<boolean>;
  /** The open conversation. */
  readonly place: Stored<typeof NOWHERE>;
  /** By conversation. One that has not started uses the empty name, and so hands its draft on to the next. */
  readonly #drafts: Shelf<string>;
  /** By the conversation that they were uploaded to. */
  readonly #files: Shelf<FilePart[]>;

  /** `seat` tells this chat from the others on its page. */
  constructor(prefix: string, seat: string) {
    this.letters = new Shelf('localStorage', `${prefix} letter `, isLetter);
    this.forms = new Shelf('sessionStorage', `${prefix} form `, (entries) =>
      Object.values(entries).every(Array.isArray),
    );
    this.ratings = new Shelf('sessionStorage', `${prefix} rating `, isRecord);
    this.uploads = new Shelf('sessionStorage', `${prefix} ${seat} upload `, Boolean);
    this.place = new Stored('sessionStorage', `${prefix} ${seat} place`, NOWHERE);
    this.#drafts = new Shelf('sessionStorage', `${prefix} ${seat} draft `, (text) => typeof text === 'string');
    this.#files = new Shelf('sessionStorage', `${prefix} ${seat} files `, areFiles);
  }

  get #draftName(): string {
    const { conversationId, started } = this.place.read();
    return started ? conversationId : '';
  }

  get draft(): string {
    return this.#drafts.get(this.#draftName) ?? '';
  }

  set draft(text: string) {
    if (text) this.#drafts.set(this.#draftName, text);
    else this.#drafts.delete(this.#draftName);
  }

  filesIn(conversationId: string): FilePart[] {
    return this.#files.get(conversationId) ?? [];
  }

  keepFiles(conversationId: string, files: FilePart[]): void {
    if (files.length > 0) this.#files.set(conversationId, files);
    else this.#files.delete(conversationId);
  }

  /** Where a new chat begins. A message that was refused there goes back into the composer. */
  resume(): Target {
    const letters = this.letters.values().sort((a, b) => b.writtenAt - a.writtenAt);
    const kept = this.place.read();
    // A new tab shows the message that a closed one left.
    const { conversationId, fresh } = kept.conversationId ? kept : (letters[0] ?? kept);
    for (const letter of letters)
      if (letter.refused && letter.conversationId === kept.conversationId) this.takeBack(letter);
    return conversationId ? { conversationId, fresh } : {};
  }

  /** Notes where the chat is. A draft stays behind only in a conversation that the customer chose to leave. */
  follow({ place, conversationId, messages }: Chat, chosen: boolean): void {
    const before = this.#draftName;
    const loaded = conversationId !== '';
    const fresh = loaded ? !messages.some(({ seq }) => seq > 0) : !!place.fresh;
    const started = place.conversationId !== '' && (messages.length > 0 || !fresh);
    this.place.write({ conversationId: place.conversationId, fresh, started });
    if (before === this.#draftName || (before && chosen)) return;
    const carried = this.#drafts.get(before);
    this.#drafts.delete(before);
    if (carried) this.draft = joined(this.draft, carried);
  }

  /** Puts a refused message back where it can be changed. */
  takeBack({ id, text, files, conversationId }: Letter): void {
    this.draft = joined(text, this.draft);
    this.keepFiles(conversationId, [...files, ...this.filesIn(conversationId)]);
    this.letters.delete(id);
  }

  forget(conversationId: string): void {
    this.#drafts.delete(conversationId);
    this.#files.delete(conversationId);
    for (const letter of this.letters.values())
      if (letter.conversationId === conversationId) this.letters.delete(letter.id);
  }

  /** Hands what a visitor began to the user that they have signed in as. */
  moveTo(other: Desk): void {
    const place = this.place.read();
    if (place.started || this.filesIn(place.conversationId).length > 0) other.place.write(place);
    const loose = this.#drafts.get('');
    this.#drafts.delete('');
    this.#drafts.moveTo(other.#drafts);
    if (loose) other.draft = joined(other.draft, loose);
    this.#files.moveTo(other.#files);
    this.forms.moveTo(other.forms);
    this.letters.moveTo(other.letters);
    this.place.clear();
  }
}

export const joined = (...texts: string[]): string => texts.filter(Boolean).join('\n');
const areFiles = (files: unknown): boolean => Array.isArray(files) && files.every(isRecord);

function isLetter({ id, text, conversationId, writtenAt, files }: Partial<Letter>): boolean {
  const areTexts = [id, text, conversationId].every((value) => typeof value === 'string');
  return areTexts && Number.isFinite(writtenAt) && areFiles(files);
}
