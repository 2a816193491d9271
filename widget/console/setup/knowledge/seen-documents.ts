import type { DocumentSummary, TenantApi } from 'foyer-chat/admin';
import { failedWith } from '../../ui/action.js';
import { Conflict } from '../../ui/conflict.js';
import { dateTime } from '../../ui/format.js';

/** Writes to a namespace's documents. Each names the document as this person last saw it, in the list or in a conflict. */
export class SeenDocuments {
  readonly #updatedAt = new Map<string, string>();

  constructor(
    private readonly knowledge: TenantApi['knowledge'],
    namespace: string,
    listed: DocumentSummary[],
  ) {
    for (const { id, updatedAt } of listed) this.#updatedAt.set(`${namespace}\n${id}`, updatedAt);
  }

  async write<Result>(
    namespace: string,
    id: string,
    advice: string,
    act: (condition: { ifUpdatedAt: string }) => Promise<Result>,
  ): Promise<Result> {
    const key = `${namespace}\n${id}`;
    try {
      return await act({ ifUpdatedAt: this.#updatedAt.get(key) ?? 'never' });
    } catch (error) {
      if (!failedWith(error, 'conflict')) throw error;
      const [now] = (await this.knowledge.list(namespace, { id })).documents;
      this.#updatedAt.set(key, now?.updatedAt ?? 'never');
      const news = now
        ? `Someone saved “${now.title}” under this id on ${dateTime(now.updatedAt)}.`
        : 'Someone deleted the document with this id meanwhile.';
      throw new Conflict(news, advice);
    }
  }
}
