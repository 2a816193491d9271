import type { Logger } from 'pino';
import type { TenantConfig } from '../../shared/config/config.js';
import { shorten } from '../../shared/words.js';
import { tagged } from '../platform/text/tags.js';
import type { MeteredModels } from '../tenants/limits/metered-models.js';
import type { HistoryEntry } from './archive.js';
import type { Conversation } from './conversation.js';
import type { Conversations } from './conversations.js';
import { windowStart, withActions } from './history.js';
import { transcriptOf, withoutBlocked, wordsIn } from './transcript.js';

const MAX_SUMMARY_CHARS = 2000;
/** A backlog, left by failed calls, is worked off this many positions at a time. */
const MAX_FOLD = 80;

const DESCRIBE_MS = 5000;

const PROMPT = `You keep the running summary of a customer's conversation with an assistant.
Rewrite the summary so that it also covers the new messages. Keep what a later answer could need: names, ids, amounts, dates,
preferences, what was done, declined and is still open, and what each colleague on the staff said or promised, under their name.
Lines in [brackets] are the record of what really happened. Write dates in full, never as "tomorrow". Leave out pleasantries.
At most 200 words. Reply with the summary alone.`;

interface Setting {
  config: TenantConfig;
  timeZone?: string;
  signal: AbortSignal;
}

/** Folds the turns that have left the recent window into a running summary, off the reply's path. */
export class Summaries {
  readonly #conversations: Conversations;
  readonly #models: Pick<MeteredModels, 'generate'>;
  readonly #log: Logger;
  readonly #folding = new Map<string, { latest: Conversation; stop: AbortController; done?: Promise<void> }>();

  constructor(conversations: Conversations, models: Pick<MeteredModels, 'generate'>, log: Logger) {
    this.#conversations = conversations;
    this.#models = models;
    this.#log = log;
  }

  /** `timeZone` is the customer's. */
  foldSoon(conversation: Conversation, config: TenantConfig, timeZone?: string): void {
    const { id } = conversation;
    const running = this.#folding.get(id);
    if (running) running.latest = conversation;
    if (running || !isDue(conversation, config)) return;
    const fold = { latest: conversation, stop: new AbortController(), done: undefined as Promise<void> | undefined };
    const work = async (): Promise<void> => {
      const setting = { config, timeZone, signal: fold.stop.signal };
      while (isDue(fold.latest, config)) fold.latest = await this.#fold(fold.latest, setting);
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

  /** The whole conversation in a few words, for a person. If the model is slow or fails, the customer's last messages stand in. */
  async describe(conversation: Conversation, config: TenantConfig): Promise<string> {
    const { nextPosition, summary } = conversation;
    const entries = await this.#entries(
      conversation,
      Math.max(summary?.upTo ?? 0, nextPosition - MAX_FOLD),
      nextPosition,
    );
    const turns = wordsIn(entries, config.supervisor.history_max_chars);
    const lastWords = turns
      .filter(({ role, staff }) => role === 'user' && !staff)
      .slice(-3)
      .map(({ text }) => text)
      .join('\n');
    if (turns.length === 0) return summary?.text ?? '';
    const setting = { config, signal: AbortSignal.timeout(DESCRIBE_MS) };
    return (await this.#write(conversation, entries, setting).catch(() => '')) || lastWords;
  }

  async #fold(conversation: Conversation, setting: Setting): Promise<Conversation> {
    const from = conversation.summary?.upTo ?? 0;
    const upTo = Math.min(windowStart(conversation.nextPosition, setting.config.supervisor), from + MAX_FOLD);
    const entries = await this.#entries(conversation, from, upTo);
    const text = await this.#write(conversation, entries, setting);
    return this.#conversations.update(conversation.id, (latest) => {
      if ((latest.summary?.upTo ?? 0) !== from) return;
      latest.summary = { text, upTo, actions: withActions(latest.summary?.actions ?? [], entries) };
    });
  }

  async #entries(conversation: Conversation, from: number, before: number): Promise<HistoryEntry[]> {
    return withoutBlocked(await this.#conversations.recent.between(conversation, from, before));
  }

  /** The conversation's summary, rewritten to cover these entries too. */
  async #write(
    conversation: Conversation,
    entries: HistoryEntry[],
    { config, timeZone, signal }: Setting,
  ): Promise<string> {
    const { supervisor, defaults, providers, limits } = config;
    const summary = conversation.summary?.text ?? '';
    const turns = wordsIn(entries, supervisor.history_max_chars);
    const transcript = transcriptOf(entries, supervisor.history_max_chars, timeZone);
    const llm = { ...defaults.llm, model: supervisor.history_summary_model ?? defaults.llm.model };
    const reply = await this.#models.generate(
      {
        purpose: { kind: 'history', summary, turns },
        system: supervisor.history_summary_prompt ?? PROMPT,
        messages: [{ role: 'user', text: `${tagged('summary', summary)}\n${tagged('new_messages', transcript)}` }],
      },
      { tenant: conversation.tenant, limits, llm, providers },
      { signal },
    );
    if (reply.stop === 'refusal' || (summary && !reply.text.trim())) throw new Error('The model gave no summary.');
    return shorten(reply.text.trim(), MAX_SUMMARY_CHARS);
  }
}

function isDue({ nextPosition, summary }: Conversation, { supervisor }: TenantConfig): boolean {
  return supervisor.history_summary_enabled && windowStart(nextPosition, supervisor) > (summary?.upTo ?? 0);
}
