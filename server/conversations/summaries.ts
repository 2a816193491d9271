import type { Logger } from 'pino';
import { shorten } from '../../shared/words.js';
import type { Models } from '../models/models.js';
import type { TenantConfig } from '../tenants/config.js';
import type { Conversation } from './conversation.js';
import type { Conversations } from './conversations.js';
import { entriesBetween, plainText, windowStart } from './history.js';

const MAX_SUMMARY_CHARS = 2000;
/** A backlog, left by failed calls, is worked off this many positions at a time. */
const MAX_FOLD = 80;

const PROMPT = `You keep the running summary of a customer's conversation with an assistant.
Rewrite the summary so that it also covers the new messages. Keep what a later answer could need: names, ids, amounts, dates,
preferences, what was done and what is still open. Leave out pleasantries. At most 200 words. Reply with the summary alone.`;

/** Folds the turns that have left the recent window into a running summary, off the reply's path. */
export class Summaries {
  readonly #conversations: Conversations;
  readonly #models: Pick<Models, 'generate'>;
  readonly #log: Logger;
  readonly #folding = new Map<string, { latest: Conversation; stop: AbortController; done?: Promise<void> }>();

  constructor(conversations: Conversations, models: Pick<Models, 'generate'>, log: Logger) {
    this.#conversations = conversations;
    this.#models = models;
    this.#log = log;
  }

  foldSoon(conversation: Conversation, config: TenantConfig): void {
    const { id } = conversation;
    const running = this.#folding.get(id);
    if (running) running.latest = conversation;
    if (running || !isDue(conversation, config)) return;
    const fold = { latest: conversation, stop: new AbortController(), done: undefined as Promise<void> | undefined };
    const work = async (): Promise<void> => {
      while (isDue(fold.latest, config)) fold.latest = await this.#fold(fold.latest, config, fold.stop.signal);
    };
    this.#folding.set(id, fold);
    fold.done = work()
      .catch((error: unknown) =>
        this.#log.warn({ err: error, conversation: id }, 'The summary was not updated; recent turns are used'),
      )
      .finally(() => this.#folding.delete(id));
  }

  async close(): Promise<void> {
    const folds = [...this.#folding.values()];
    for (const { stop } of folds) stop.abort();
    await Promise.all(folds.map(({ done }) => done));
  }

  async #fold(conversation: Conversation, config: TenantConfig, signal: AbortSignal): Promise<Conversation> {
    const { supervisor, defaults, providers } = config;
    const { text: summary = '', upTo: from = 0 } = conversation.summary ?? {};
    const upTo = Math.min(windowStart(conversation.nextPosition, supervisor), from + MAX_FOLD);
    const turns = plainText(
      await entriesBetween(this.#conversations.archive, conversation, from, upTo),
      supervisor.history_max_chars,
    );
    const transcript = turns
      .map(({ role, text }) => `${role === 'user' ? 'Customer' : 'Assistant'}: ${text}`)
      .join('\n');
    const reply = await this.#models.generate(
      {
        purpose: { kind: 'history', summary, turns },
        system: supervisor.history_summary_prompt ?? PROMPT,
        messages: [
          { role: 'user', text: `<summary>\n${summary}\n</summary>\n<new_messages>\n${transcript}\n</new_messages>` },
        ],
      },
      { llm: { ...defaults.llm, model: supervisor.history_summary_model ?? defaults.llm.model }, providers },
      { signal },
    );
    if (reply.stop === 'refusal' || (summary && !reply.text.trim())) throw new Error('The model gave no summary.');
    return this.#conversations.update(conversation.id, (latest) => {
      if ((latest.summary?.upTo ?? 0) === from)
        latest.summary = { text: shorten(reply.text.trim(), MAX_SUMMARY_CHARS), upTo };
    });
  }
}

function isDue({ nextPosition, summary }: Conversation, { supervisor }: TenantConfig): boolean {
  return supervisor.history_summary_enabled && windowStart(nextPosition, supervisor) > (summary?.upTo ?? 0);
}
