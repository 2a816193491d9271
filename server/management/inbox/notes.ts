import type { Note } from '../../../shared/admin/inbox.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Conversation } from '../../conversations/conversation.js';

// Private notes live in the conversation's document, apart from its messages. So they go when it goes, and nothing
// that reads messages can pass one on.

/** The document is written whole at every change, so it must stay small. */
const MAX_ALL_NOTES_CHARS = 100_000;

export function addNote(conversation: Conversation, note: Note): Note {
  const notes = conversation.staffNotes ?? [];
  const earlier = notes.find(({ id }) => id === note.id);
  if (earlier) return earlier;
  conversation.staffNotes = [...notes, note];
  if (JSON.stringify(conversation.staffNotes).length > MAX_ALL_NOTES_CHARS)
    throw new FoyerError('too_large', 'This conversation has no room for more notes. Delete an old one first.');
  return note;
}

/** With `staffId`, it must be theirs. */
export function deleteNote(conversation: Conversation, noteId: string, staffId: string | undefined): boolean {
  const note = conversation.staffNotes?.find(({ id }) => id === noteId);
  if (!note) return false;
  if (staffId !== undefined && note.authorId !== staffId)
    throw new FoyerError('forbidden', 'Only the person who wrote a note can delete it.');
  conversation.staffNotes = conversation.staffNotes?.filter((other) => other !== note);
  return true;
}
