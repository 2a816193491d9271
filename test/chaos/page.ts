import { setTimeout as sleep } from 'node:timers/promises';
import type { ChatOptions } from 'foyer-chat/client';
import { Chat } from '../../widget/client/chat.js';
import { PageRunner } from '../../widget/client/page-runner.js';
import { randomId } from '../../widget/client/random-id.js';
import type { Random } from './random.js';
import type { LedgerEntry } from './tool-server.js';

export const PAGE_TOOLS = {
  cart: { description: 'Puts something in the cart', parameters: { ref: 'string', amount: 'integer' } },
  peek: { description: 'Looks in the cart', risk: 'read', parameters: { ref: 'string', amount: 'integer' } },
};

/** One page load in the tab of this name. Its tools write each run in the ledger, and a few never answer. */
export function loadPage(options: ChatOptions, tab: string, ledger: LedgerEntry[], random: Random) {
  const chat = new Chat(options);
  const load = randomId();
  const mishap = () => (random.chance(0.05) ? 'hang' : undefined);
  const work = (failure) => (failure ? new Promise(() => {}) : sleep(random.between(5, 400)));
  const cart = (args) => {
    const failure = mishap();
    ledger.push({ tool: 'cart', arguments: args, key: load, tab, applied: true, failure, at: performance.now() });
    return work(failure);
  };
  const runner = new PageRunner(chat, {
    tab,
    load,
    runs: new Map(),
    url: () => undefined,
    tools: async () => [
      { name: 'cart', execute: cart },
      { name: 'peek', execute: () => work(mishap()) },
    ],
    inherit: async () => ({ status: 'lost' }),
  });
  return Object.assign(chat, { tab, runner: Promise.resolve(runner) });
}

export type Tab = ReturnType<typeof loadPage>;
