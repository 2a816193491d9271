import { LRUCache } from 'lru-cache';
import type { Prompt, PromptTool } from '../../../shared/admin/prompts.js';
import type { Archive } from '../archive.js';
import type { Conversation, TurnRecord } from '../conversation.js';
import type { FixedParts } from './fixed-parts.js';
import { idsIn, journaledTexts, pieceId, type StoredPrompt } from './pieces.js';
import { PromptLog } from './prompt-log.js';

/**
 * What model calls were sent. Whatever may hold a customer's words is kept in a turn of their conversation, and goes
 * with it. A later turn names such a piece in place of keeping it again.
 */
export class Prompts {
  readonly #fixed: FixedParts | undefined;
  readonly #archive: Archive;
  /** For each conversation, the pieces that its last turn here could rely on. After a miss, a turn keeps its history again. */
  readonly #lasting = new LRUCache<string, string>({
    max: 2000,
    maxSize: 2_000_000,
    sizeCalculation: (ids) => ids.length + 1,
  });

  constructor(archive: Archive, fixed: FixedParts | undefined) {
    this.#fixed = fixed;
    this.#archive = archive;
  }

  logFor(conversation: Conversation, turn: TurnRecord): PromptLog {
    const earlier = this.#lasting.get(keyOf(conversation)) ?? '';
    return new PromptLog(this.#fixed, { tenant: conversation.tenant, earlier, stored: turn.prompts });
  }

  /** The log's turn has been written. */
  written(conversation: Conversation, { lasting }: PromptLog): void {
    if (lasting) this.#lasting.set(keyOf(conversation), lasting);
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#fixed?.eraseTenant(tenant);
  }

  /** By the key of each model step that has one. */
  async of(conversation: Conversation, { prompts, steps }: TurnRecord): Promise<Map<string, Prompt>> {
    if (!prompts) return new Map();
    const ids = idsIn(prompts);
    const texts = new Map(steps.flatMap(journaledTexts).map((text) => [pieceId(text), text]));
    const missing = (): string[] => ids.filter((id) => !texts.has(id));
    const take = (turn: Pick<TurnRecord, 'prompts'>): void => {
      for (const [id, text] of Object.entries(turn.prompts?.texts ?? {})) texts.set(id, text);
    };
    for (const turn of [{ prompts }, ...conversation.turns]) take(turn);
    for (const [id, text] of (await this.#fixed?.find(conversation.tenant, missing())) ?? []) texts.set(id, text);
    if (missing().length > 0) {
      for await (const turn of this.#archive.turnsWithKey(conversation.id, missing())) {
        take(turn);
        if (missing().length === 0) break;
      }
    }
    const pieces = ids.map((id) => texts.get(id));
    const whole = new Map<string, Prompt>();
    for (const [key, stored] of Object.entries(prompts.calls)) {
      const prompt = joined(stored, pieces);
      if (prompt) whole.set(key, prompt);
    }
    return whole;
  }
}

/** A program may delete a conversation and use its id again. */
function keyOf({ id, createdAt }: Conversation): string {
  return `${id}/${createdAt}`;
}

/** Nothing, rather than a prompt with a gap. */
function joined(stored: StoredPrompt, pieces: (string | undefined)[]): Prompt | undefined {
  const { system, messages, tools = [], schema } = stored;
  if ([system, ...messages, ...tools, schema ?? system].some((place) => pieces[place] === undefined)) return undefined;
  const parsed = <Part>(place: number): Part => JSON.parse(pieces[place] ?? '');
  const listed = messages.map((place) => pieces[place]).join('');
  return {
    system: parsed(system),
    messages: JSON.parse(`[${listed.slice(0, -1)}]`),
    tools: tools.map(parsed<PromptTool>),
    ...(schema !== undefined && { schema: parsed<Prompt['schema']>(schema) }),
  };
}
