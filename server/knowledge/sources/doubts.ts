import type { DocumentSummary, KnowledgeDocument } from '../../../shared/admin/knowledge.js';
import { FoyerError } from '../../../shared/errors.js';
import type { SiteCopy } from './site-copy.js';

/** Long enough for a site that breaks on a Friday. */
const GRACE_MS = 72 * 3_600_000;
const MAX_NOTICE_CHARS = 2000;

interface Verdict {
  write: KnowledgeDocument[];
  /** Their new text is taken for an error page. */
  refuse: KnowledgeDocument[];
  remove: string[];
  keep: string[];
}

/**
 * The changes that would lose text if the site were only out of order. Nobody watches a sync, so these wait for its end,
 * when it is known how the rest of the site did.
 */
export class Doubts {
  readonly #titles: Map<string, string>;
  readonly #notices: KnowledgeDocument[] = [];
  readonly #lost: string[] = [];

  /** `stored` are the source's own documents. */
  constructor(stored: DocumentSummary[]) {
    this.#titles = new Map(stored.map(({ id, title }) => [id, title]));
  }

  /** Holds back a page that has become a short one of another title, as "Back soon" is. */
  holdsBack(document: KnowledgeDocument): boolean {
    const title = this.#titles.get(document.id);
    const mayBeNotice = title !== undefined && title !== document.title && document.text.length <= MAX_NOTICE_CHARS;
    if (mayBeNotice) this.#notices.push(document);
    return mayBeNotice;
  }

  noteLost(id: string): void {
    this.#lost.push(id);
  }

  async judge(site: SiteCopy, outcome: { added: number; failed: number }): Promise<Verdict> {
    const intact = this.#titles.size - this.#lost.length - this.#notices.length + outcome.added;
    const isCollapse = this.#lost.length > intact;
    const isTroubled = outcome.failed > 0 || this.#notices.length > 0 || site.isShaken;
    const missingSince = await site.missingSince(this.#lost);
    const verdict: Verdict = { write: [], refuse: [], remove: [], keep: [] };
    for (const id of this.#lost) {
      const since = missingSince.get(id);
      const isOverdue = since !== undefined && Date.now() - since.getTime() >= GRACE_MS;
      // It may only have lost the page or the sitemap that led to it.
      const isSure = !isCollapse && ((!isTroubled && !since) || (await isGone(site, id)));
      verdict[isOverdue || isSure ? 'remove' : 'keep'].push(id);
    }

    const counts = new Map<string, number>();
    for (const { text } of this.#notices) counts.set(text, (counts.get(text) ?? 0) + 1);
    for (const notice of this.#notices) {
      const isNotice = counts.get(notice.text) !== 1 || (isCollapse && verdict.keep.length > 0);
      verdict[isNotice ? 'refuse' : 'write'].push(notice);
    }
    return verdict;
  }
}

function isGone(site: SiteCopy, url: string): Promise<boolean> {
  return site.download(url).then(
    () => false,
    (error: unknown) => {
      if (!(error instanceof FoyerError) || !['not_found', 'invalid_document'].includes(error.code)) throw error;
      return error.code === 'not_found';
    },
  );
}
