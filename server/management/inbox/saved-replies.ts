import type { Collection, Filter } from 'mongodb';
import { z } from 'zod';
import { type SavedRepliesApi, savedReplySchema, shortcutSchema } from '../../../shared/admin/inbox.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Collections } from '../../platform/database/collections.js';
import { parseInput } from '../../platform/schemas/parse-input.js';

const MAX_REPLIES = 500;

interface StoredReply {
  /** `tenant/shortcut`, so that the one index which every collection has will do. */
  _id: string;
  text: string;
}

/** The answers that a tenant's staff give often. */
export class SavedReplies {
  readonly #replies: Collection<StoredReply>;

  constructor({ db }: Collections) {
    this.#replies = db.collection('saved_replies');
  }

  forTenant(tenant: string): SavedRepliesApi {
    const shortcutOf = (shortcut: unknown): string =>
      parseInput('A saved reply', z.object({ shortcut: shortcutSchema }), { shortcut }).shortcut;
    return {
      list: async () => {
        const found = await this.#replies.find(allOf(tenant), { sort: { _id: 1 } }).toArray();
        return found.map(({ _id, text }) => ({ shortcut: _id.slice(tenant.length + 1), text }));
      },
      put: async (given, reply) => {
        const shortcut = shortcutOf(given);
        const { text, ifNew } = parseInput('savedReplies.put', savedReplySchema, reply);
        const _id = `${tenant}/${shortcut}`;
        if ((await this.#replies.countDocuments({ $and: [allOf(tenant), { _id: { $ne: _id } }] })) >= MAX_REPLIES)
          throw new FoyerError('too_large', `A tenant can have ${MAX_REPLIES} saved replies. Delete one first.`);
        const update = ifNew ? { $setOnInsert: { text } } : { $set: { text } };
        const { matchedCount } = await this.#replies.updateOne({ _id }, update, { upsert: true });
        if (!ifNew || matchedCount === 0) return { shortcut, text };
        const message = `There is already a saved reply "/${shortcut}".`;
        throw new FoyerError('conflict', message, { problems: [{ path: 'shortcut', message }] });
      },
      delete: async (given) =>
        (await this.#replies.deleteOne({ _id: `${tenant}/${shortcutOf(given)}` })).deletedCount > 0,
    };
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#replies.deleteMany(allOf(tenant));
  }
}

/** "0" is the character after "/". */
function allOf(tenant: string): Filter<StoredReply> {
  return { _id: { $gt: `${tenant}/`, $lt: `${tenant}0` } };
}
