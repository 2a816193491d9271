import { setTimeout as sleep } from 'node:timers/promises';
import type { CardPart, ChatOptions, Message } from 'foyer-chat/client';
import { Chat } from '../../widget/client/chat.js';
import type { Random } from './random.js';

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
];
const PASSING = ['database_unavailable', 'rate_limited'];

/** One customer who chats, confirms, withdraws, reloads and stops, and notes what they were told and what they agreed to. */
export class Customer {
  readonly name: string;
  readonly tabs: Chat[];
  /** The texts that the server acknowledged, in order. */
  readonly acknowledged: string[] = [];
  /** When each card was first accepted here, and with which arguments on it. */
  readonly accepted = new Map<string, { at: number; arguments: CardPart['arguments'] }>();
  /** What the server said that each card's first answer was. */
  readonly answers = new Map<string, string>();
  readonly #options: ChatOptions;
  readonly #random: Random;

  constructor(name: string, options: ChatOptions, random: Random) {
    this.name = name;
    this.#options = options;
    this.#random = random;
    this.tabs = [new Chat(options)];
  }

  async arrive() {
    await this.tabs[0].ready();
    if (this.#random.chance(0.25)) this.tabs.push(this.#openTab());
    await Promise.all(this.tabs.map((tab) => tab.ready()));
  }

  /** `pauseMs` is the longest wait between two turns. */
  async chat(goesOn: () => boolean, pauseMs: number) {
    const random = this.#random;
    while (goesOn()) {
      await sleep(random.between(0, pauseMs));
      if (random.chance(0.04)) await this.#reload();
      const tab = random.pick(this.tabs);
      await this.#send(tab);
      if (random.chance(0.05)) await this.#send(tab);
      if (random.chance(0.04)) await insist(() => tab.stop());
      // A card can be answered as soon as it shows, while another agent is still writing.
      const [isHasty, ignores, accepts, retries] = [0.5, 0.08, 0.85, 0.7].map(random.chance);
      await until(tab, () => !tab.busy || (isHasty && pendingCard(tab) !== undefined));
      const card = pendingCard(tab);
      if (card && !ignores) await this.#answer(card, accepts);
      await tab.idle();
      if (random.chance(0.15)) await this.#meddle(tab);
      if (retries) await this.#retry(tab);
    }
  }

  leave() {
    for (const tab of this.tabs) tab.close();
  }

  #openTab() {
    const [{ token, conversationId }] = this.tabs;
    return new Chat({ ...this.#options, token, conversationId });
  }

  async #reload() {
    const fresh = this.#openTab();
    this.tabs[0].close();
    this.tabs[0] = fresh;
    await fresh.ready();
  }

  async #send(tab: Chat) {
    const id = `${this.name}-${this.acknowledged.length}`;
    const text = `${this.#random.pick(VERBS)} ${id}`;
    await insist(() => tab.send(text, { id }));
    this.acknowledged.push(text);
  }

  /** Every tab answers at once, and a second one may disagree. */
  async #answer({ id, arguments: shown }: CardPart, accepts: boolean) {
    const choices = this.tabs.map((_tab, place) => (place > 0 && this.#random.chance(0.2) ? !accepts : accepts));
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
