import type { CardPart } from '../../shared/cards.js';
import type { FoyerError } from '../../shared/errors.js';
import type { JsonObject } from '../../shared/json.js';
import { cardsOf } from '../../shared/messages.js';
import { MAX_PAGE_REASON_CHARS, MAX_PAGE_RESULT_CHARS, MAX_PAGE_TOOLS } from '../../shared/page-tools.js';
import type { PageOffer, PageOutcome } from '../../shared/requests.js';
import type { Chat } from './chat.js';
import type { PageTool } from './page-tool.js';

const RETRY_MS = 1000;

export type PageCard = CardPart & { kind: 'page' };

/** The page that a chat acts on. Chats on one page share `tab`, `load` and `runs`. */
export interface Page {
  /** Outlasts a reload, and is no other tab's. */
  tab: string;
  /** Outlasts nothing. */
  load: string;
  /** The calls that this load has begun, by card. */
  runs: Map<string, { outcome: Promise<PageOutcome>; stop: AbortController }>;
  url(): string | undefined;
  /** Of several with one name, the last counts. */
  tools(): Promise<PageTool[]>;
  /** What came of a call that an earlier load of this tab took. */
  inherit(card: PageCard): Promise<PageOutcome>;
}

/** Tells the server which tools a page has, and runs the calls that are meant for its tab. */
export class PageRunner {
  readonly #chat: Chat;
  readonly #page: Page;
  readonly #served = new Set<string>();
  /** The conversation of each call that is running. */
  readonly #running = new Map<string, string>();

  constructor(chat: Chat, page: Page) {
    this.#chat = chat;
    this.#page = page;
    chat.on('change', () => this.#look());
    this.#look();
  }

  async offer(): Promise<PageOffer | undefined> {
    const { tab, url } = this.#page;
    const declared = this.#chat.session?.pageTools;
    const names = (await this.#page.tools()).map(({ name }) => name);
    const tools = declared?.filter((name) => names.includes(name)).slice(0, MAX_PAGE_TOOLS);
    return tools && { tab, tools, url: url()?.slice(0, 2000) };
  }

  #look(): void {
    const { conversationId, messages, session } = this.#chat;
    if (!session?.pageTools) return;
    const { tab, load, runs } = this.#page;
    const cards = messages
      .filter(({ status }) => status === 'working' || status === 'waiting')
      .flatMap(cardsOf)
      .filter((card): card is PageCard => card.kind === 'page' && card.status === 'pending' && card.tab === tab);
    for (const [cardId, place] of this.#running) {
      if (place === conversationId && !cards.some(({ id }) => id === cardId)) runs.get(cardId)?.stop.abort();
    }
    for (const card of cards) {
      const isInherited = (card.takenBy ?? load) !== load;
      const errand = `${card.id} ${isInherited}`;
      if (this.#served.has(errand)) continue;
      this.#served.add(errand);
      this.#serve(card, conversationId, isInherited).catch(({ code }: FoyerError) => {
        if (code !== 'database_unavailable' && code !== 'rate_limited') return;
        // Only the requests are made again: `runs` has the outcome.
        setTimeout(() => this.#served.delete(errand) && this.#look(), RETRY_MS);
      });
    }
  }

  async #serve(card: PageCard, conversationId: string, isInherited: boolean): Promise<void> {
    const { link } = this.#chat;
    const { tab, load } = this.#page;
    const to = { conversationId, cardId: card.id };
    if (!isInherited && !(await link.request('page:take', { ...to, tab, load })).granted) return;
    const outcome = await (isInherited ? this.#page.inherit(card) : this.#runOnce(card, conversationId));
    await link.request('page:answer', { ...to, outcome, page: (await this.offer()) ?? { tab, tools: [] } });
  }

  async #runOnce(card: PageCard, conversationId: string): Promise<PageOutcome> {
    const { runs } = this.#page;
    const stop = new AbortController();
    const run = runs.get(card.id) ?? { stop, outcome: this.#run(card, stop.signal) };
    runs.set(card.id, run);
    this.#running.set(card.id, conversationId);
    return run.outcome.finally(() => this.#running.delete(card.id));
  }

  async #run({ tool: name, arguments: args }: PageCard, signal: AbortSignal): Promise<PageOutcome> {
    const tool = (await this.#page.tools()).findLast((each) => each.name === name);
    if (!tool) return { status: 'absent' };
    try {
      return done(await tool.execute(structuredClone<JsonObject>(args), { signal }));
    } catch (error) {
      const { name: kind, message } = Object(error) as Error;
      if (kind === 'ToolError') return { status: 'refused', reason: `${message}`.slice(0, MAX_PAGE_REASON_CHARS) };
      // Its words may hold anything that the site's own systems said, so they stay here.
      if (!signal.aborted) console.error(`[Foyer] The page tool "${name}" threw.`, error);
      return { status: 'failed' };
    }
  }
}

/** The tool has run by now, so nothing about its value is a failure. One character too many tells the server of a cut. */
export function done(value: unknown): PageOutcome {
  try {
    return { status: 'done', json: (JSON.stringify(value) ?? 'null').slice(0, MAX_PAGE_RESULT_CHARS + 1) };
  } catch {
    return done('The tool ran, but its result cannot be written as JSON.');
  }
}
