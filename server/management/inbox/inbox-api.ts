import type { Actor } from '../../../shared/admin/access.js';
import type { Colleague } from '../../../shared/admin/conversations.js';
import {
  type AssignOptions,
  assignSchema,
  attachSchema,
  type InboxApi,
  noteSchema,
  type Typist,
  typingSchema,
} from '../../../shared/admin/inbox.js';
import { covers } from '../../../shared/admin/roles.js';
import { idSchema } from '../../../shared/admin/tenants.js';
import { FoyerError } from '../../../shared/errors.js';
import { absenceAt } from '../../../shared/office-hours.js';
import { checkAssign } from '../../assistant/turns/handoff-claims.js';
import { assign } from '../../assistant/turns/handoffs.js';
import type { Turns } from '../../assistant/turns/turns.js';
import type { Conversation } from '../../conversations/conversation.js';
import { type Conversations, newId, noSuchConversation } from '../../conversations/conversations.js';
import type { Files } from '../../conversations/files/files.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import type { Tenants } from '../../tenants/tenants.js';
import type { Staff } from '../staff/staff.js';
import { inboxVersions, readEntries } from './entries.js';
import { addNote, deleteNote } from './notes.js';

/** What staff's work tells every process, where no change that a customer can see would. */
export type InboxNotice =
  { type: 'inbox'; tenant: string; conversationId: string } | { type: 'typing'; typist: Typist; userId: string };

export interface InboxServices {
  conversations: Conversations;
  turns: Pick<Turns, 'change'>;
  tenants: Pick<Tenants, 'settings'>;
  files: Pick<Files, 'addFromStaff'>;
  staff: Pick<Staff, 'members'>;
  actor?: Actor;
  announce(notice: InboxNotice): void;
}

/** Another tenant's conversation is reported exactly as one that does not exist. */
export function inboxApi(services: InboxServices, tenant: string): InboxApi {
  const { conversations, turns, tenants, files, actor, announce } = services;
  const staffId = actor?.kind === 'staff' ? actor.id : undefined;
  const idOf = (given: unknown): string => parseInput("The conversation's id", idSchema, given);
  const owned = (conversation: Conversation): Conversation => {
    if (conversation.tenant !== tenant) throw noSuchConversation();
    return conversation;
  };
  const read = async (id: string): Promise<Conversation> => owned(await conversations.read(idOf(id)));
  const change = async <Result>(id: string, edit: (draft: Conversation) => Result): Promise<Result> => {
    let result!: Result;
    await turns.change(idOf(id), (draft) => {
      result = edit(owned(draft));
    });
    announce({ type: 'inbox', tenant, conversationId: id });
    return result;
  };
  const colleagueOf = async (to: AssignOptions['to']): Promise<Colleague | undefined> => {
    if (!to || 'name' in to) return to ?? undefined;
    const member = (await services.staff.members(tenant)).find(({ id }) => id === to.id);
    if (member?.status === 'active' && covers(member.role, 'support')) return { id: member.id, name: member.name };
    throw new FoyerError(
      'not_found',
      'Nobody with that id answers this inbox. Choose an owner, or someone in support.',
    );
  };

  return {
    list: async () => {
      const listed = await inboxVersions(conversations, [tenant]);
      return [...(await readEntries(conversations, [...listed.keys()])).values()].flatMap(({ entry }) => entry ?? []);
    },

    hours: async () => {
      const absence = absenceAt((await tenants.settings(tenant)).config.handoff.hours, Date.now());
      return { open: !absence, ...absence };
    },

    assign: async (id, options) => {
      const { to, operator } = parseInput('inbox.assign', assignSchema, options);
      const [colleague, { config }] = await Promise.all([colleagueOf(to), tenants.settings(tenant)]);
      await change(id, (draft) => {
        checkAssign(draft, { operator, staffId });
        assign(draft, colleague, config.handoff.timeout_seconds);
      });
    },

    typing: async (id, options) => {
      const { operator: name, typing, note } = parseInput('inbox.typing', typingSchema, options);
      const { id: conversationId, userId } = await read(id);
      const typist: Typist = { tenant, conversationId, role: 'operator', name, staffId, typing, note };
      announce({ type: 'typing', userId, typist });
    },

    attach: async (id, file) => {
      const { name, base64 } = parseInput('inbox.attach', attachSchema, file);
      const bytes = Buffer.from(base64, 'base64');
      // Node skips what is not base64, and would store a damaged file.
      if (bytes.toString('base64') !== base64)
        throw new FoyerError('invalid_request', 'inbox.attach: "base64" must be the bytes of the file, in base64.');
      const { id: conversationId, userId } = await read(id);
      return files.addFromStaff({ tenant, userId, conversationId, name }, bytes);
    },

    notes: async (id) => (await read(id)).staffNotes ?? [],

    addNote: async (id, given) => {
      const { id: noteId = newId(), ...content } = parseInput('inbox.addNote', noteSchema, given);
      const note = { id: noteId, ...content, authorId: staffId, createdAt: new Date().toISOString() };
      return change(id, (draft) => addNote(draft, note));
    },

    deleteNote: (id, noteId) => change(id, (draft) => deleteNote(draft, noteId, staffId)),
  };
}
