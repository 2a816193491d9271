import type { Chat } from './chat.js';
import { PageRunner } from './page-runner.js';
import { randomId } from './random-id.js';

/** A headless chat is a tab of its own, with only the tools that it has been given. */
export function headlessRunner(chat: Chat): PageRunner {
  return new PageRunner(chat, {
    tab: randomId(),
    load: randomId(),
    runs: new Map(),
    url: () => globalThis.location?.href,
    tools: async () => [...chat.tools],
    inherit: async () => ({ status: 'lost' }),
  });
}
