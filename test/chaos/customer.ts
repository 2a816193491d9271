import { setTimeout as sleep } from 'node:timers/promises';
import type { CardPart, Chat, ChatOptions, Message } from 'foyer-chat/client';
import { loadPage, type Tab } from './page.js';
import type { Random } from './random.js';
import type { LedgerEntry } from './tool-server.js';

const VERBS = [
  'talk',
  'talk',
  'look',
  'look',
  'pay',
  'pay',
  'pay',
  'both',
  'both',
  'reserve',
  'refund',
  'refund',
  'refund',
  'cart',
  'cart',
  'cart',
  'peek',
];
const PASSING = ['database_unavailable', 'rate_limited'];

/** One customer who chats, confirms, withdraws, reloads and stops, and notes what they were told and what they agreed to. */
export class Customer {
  readonly name: string;
  readonly tabs: Tab[];
  /** The texts that the server acknowledged, in order. */
  readonly acknowledged: string[] = [];
  /** When each card was first accepted here, and with which arguments on it. */
  readonly accepted = new Map<string, { at: number; arguments: CardPart['arguments'] }>();
  /** What the server said that each card's first answer was. */
  readonly answers = new Map<string, string>();
  /** The tab in which each call of a page tool was confirmed, by its reference. */
  readonly actedIn = new Map<string, string>();
  /** What else befell that tab meanwhile, by the same reference. */
  readonly mishaps = new Map<string, 'reloaded' | 'closed' | 'shared its name'>();
  readonly #ledger: LedgerEntry[];
  readonly #options: ChatOptions;
  readonly #random: Random;

  constructor(name: string, options: ChatOptions, random: Random, ledger: LedgerEntry[]) {
    this.name = name;
    this.#options = options;
    this.#random = random;
    this.#ledger = ledger;
    this.tabs = [loadPage(options, `${name}-first`, ledger, random)];
  }

  async arrive() {
    await this.tabs[0].ready();
    // At worst, a duplicated tab has the name of the first.
    if (this.#random.chance(0.4))
      this.tabs.push(this.#openTab(`${this.name}-${this.#random.pick(['first', 'second'])}`));
    await Promise.all(this.tabs.map((tab) => tab.ready()));
  }

  /** `pauseMs` is the longest wait between two turns. */
  async chat(goesOn: () => boolean, pauseMs: number, verbs = VERBS) {
    const random = this.#random;
    while (goesOn()) {
      await sleep(random.between(0, pauseMs));
      if (random.chance(0.04)) await this.#reload();
      const tab = random.pick(this.tabs);
      await this.#send(tab, verbs);
      if (random.chance(0.05)) await this.#send(tab, verbs);
      if (random.chance(0.04)) await insist(() => tab.stop());
      // A card can be answered as soon as it shows, while another agent is still writing.
      const [isHasty, ignores, accepts, retries] = [0.5, 0.08, 0.85, 0.7].map(random.chance);
      await until(tab, () => !tab.busy || (isHasty && pendingCard(tab) !== undefined));
      const card = pendingCard(tab);
      if (card?.tool === 'cart' && !ignores && accepts) {
        await this.#fillCart(card);
        continue;
      }
      if (card && !ignores) await this.#answer(card, accepts);
      await tab.idle();
      if (random.chance(0.15)) await this.#meddle(tab);
      if (retries) await this.#retry(tab);
    }
  }

  leave() {
    for (const tab of this.tabs) tab.close();
  }

  #openTab(name: string) {
    const [{ token, conversationId }] = this.tabs;
    return loadPage({ ...this.#options, token, conversationId }, name, this.#ledger, this.#random);
  }

  async #reload(place = 0, name = this.tabs[place].tab) {
    const fresh = this.#openTab(name);
    this.tabs[place].close();
    this.tabs[place] = fresh;
    await fresh.ready();
  }

  /** Confirms a page tool in any one tab, and may reload or close that while the call is on its way or running. */
  async #fillCart({ id, arguments: shown }: CardPart) {
    const place = this.tabs.indexOf(this.#random.pick(this.tabs));
    this.accepted.set(id, { at: performance.now(), arguments: shown });
    const { tab: name } = this.tabs[place];
    this.actedIn.set(shown.ref, name);
    if (this.tabs.filter(({ tab }) => tab === name).length > 1) this.mishaps.set(shown.ref, 'shared its name');
    this.answers.set(id, await insist(() => this.tabs[place].answer(id, { accept: true })));
    if (this.#random.chance(0.35)) {
      const closes = this.#random.chance(0.2);
      if (!closes) await sleep(this.#random.between(0, 300));
      this.mishaps.set(shown.ref, closes ? 'closed' : 'reloaded');
      // The tab that the customer opens next has another name.
      await this.#reload(place, closes ? `${this.name}-after-${shown.ref}` : name);
    }
    await this.tabs[place].idle();
  }

  async #send(tab: Chat, verbs: string[]) {
    const id = `${this.name}-${this.acknowledged.length}`;
    const text = `${this.#random.pick(verbs)} ${id}`;
    await insist(() => tab.send(text, { id }));
    this.acknowledged.push(text);
  }

  /** Every tab answers at once, and a second one may disagree. */
  async #answer({ id, tool, arguments: shown }: CardPart, accepts: boolean) {
    const choices = this.tabs.map((_tab, place) =>
      place > 0 && tool !== 'cart' && this.#random.chance(0.2) ? !accepts : accepts,
    );
    if (choices.includes(true) && !this.accepted.has(id))
      this.accepted.set(id, { at: performance.now(), arguments: shown });
    const told = await Promise.all(
      this.tabs.map((tab, place) => insist(() => tab.answer(id, { accept: choices[place] }))),
    );
    this.answers.set(id, [...new Set(told)].join(' and '));
  }

  /** Tries to approve their own request, and may then withdraw it. */
  async #meddle(tab: Chat) {
    const card = tab.messages.flatMap(pendingCards).findLast(({ kind }) => kind === 'approval');
    if (!card) return;
    await insist(() => tab.answer(card.id, { accept: true })).catch((error) =>
      error.code === 'forbidden' ? undefined : Promise.reject(error),
    );
    if (this.#random.chance(0.5)) this.answers.set(card.id, await insist(() => tab.answer(card.id, { accept: false })));
    await tab.idle();
  }

  async #retry(tab: Chat) {
    const reply = tab.messages.at(-1);
    if (!reply?.parts.some((part) => part.type === 'error' && part.retry)) return;
    // A retry that is resent after it has run is told that there is nothing left to retry.
    await insist(() => tab.retry(reply.id)).catch((error) =>
      error.code === 'conflict' ? undefined : Promise.reject(error),
    );
    await tab.idle();
  }
}

function pendingCards({ parts }: Message) {
  return parts.filter((part): part is CardPart => part.type === 'card' && part.status === 'pending');
}

function pendingCard({ messages }: Chat) {
  return messages
    .slice(-1)
    .flatMap(pendingCards)
    .find(({ kind }) => kind === 'confirm');
}

function until(tab: Chat, holds: () => boolean) {
  return new Promise<void>((resolve) => {
    const check = () => {
      if (!holds()) return;
      tab.off('change', check);
      resolve();
    };
    tab.on('change', check);
    check();
  });
}

/** Tries again after an error that says to. Any other error fails the run. */
async function insist<Value>(request: () => Promise<Value>): Promise<Value> {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!PASSING.includes(error.code)) throw error;
      await sleep(500);
    }
  }
}
