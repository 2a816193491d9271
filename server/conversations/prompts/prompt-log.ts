import type { ModelMessage, ModelRequest } from '../../models/model.js';
import { promptMessage, promptTool } from '../../models/prompt.js';
import type { StepRecord } from '../journal/step-record.js';
import type { FixedPart, FixedParts } from './fixed-parts.js';
import { cutUp, idsIn, journaledTexts, pieceId, type StoredPrompt, type TurnPrompts } from './pieces.js';

/** A turn must fit in its conversation's document. A call that would pass this is left without its prompt. */
const MAX_KEPT_CHARS = 400_000;

type Part = FixedPart | string;

/** A request as JSON, taken when it was sent: an agent may change its objects afterwards. */
export interface Snapshot {
  system: Part;
  messages: string[];
  tools: Part[];
  schema?: Part;
}

export interface PromptSource {
  /** Lives as long as the tenant's version does. */
  config: object;
  /** Whether a system prompt, tool or schema follows from the config alone. */
  isFixed(part: string | object): boolean;
}

/** What one turn's model calls were sent. It rides on the turn's own writes, and adds none. */
export class PromptLog {
  readonly #fixed: FixedParts | undefined;
  readonly #tenant: string;
  /** The ids of pieces that earlier turns of the conversation are known to keep, end to end. */
  readonly #earlier: string;
  readonly #places: Map<string, number>;
  readonly #texts: TurnPrompts['texts'];
  readonly #calls: TurnPrompts['calls'];
  readonly #unwritten = new Map<string, { sent?: Snapshot }>();
  /** Each call of a turn repeats the history, so its JSON and its ids are worked out once. */
  readonly #plain = { user: new Map<string, string>(), assistant: new Map<string, string>() };
  readonly #ids = new Map<string, string>();

  constructor(fixed: FixedParts | undefined, turn: { tenant: string; earlier: string; stored?: TurnPrompts }) {
    const { tenant, earlier, stored } = turn;
    this.#fixed = fixed;
    this.#tenant = tenant;
    this.#earlier = earlier;
    this.#places = new Map(stored && idsIn(stored).map((id, place) => [id, place]));
    this.#texts = { ...stored?.texts };
    this.#calls = { ...stored?.calls };
  }

  /** The ids that the conversation's next turn may rely on, once this one is written. */
  get lasting(): string {
    return [...this.#places.keys()].filter((id) => id in this.#texts || this.#earlier.includes(id)).join('');
  }

  snapshot({ system, messages, tools = [], schema }: ModelRequest, { config, isFixed }: PromptSource): Snapshot {
    const partOf = (value: string | object, shown: unknown = value): Part => {
      const toJson = (): string => JSON.stringify(shown);
      return this.#fixed && isFixed(value) ? this.#fixed.keep(this.#tenant, config, value, toJson) : toJson();
    };
    return {
      system: partOf(system),
      messages: messages.map((message) => this.#jsonOf(message)),
      tools: tools.map((tool) => partOf(tool, promptTool(tool))),
      schema: schema && partOf(schema),
    };
  }

  /** The step at `key` makes this call. `sent` is read once the step has ended, since a request may be cut to fit. */
  follow(key: string, call: { sent?: Snapshot }): void {
    delete this.#calls[key];
    this.#unwritten.set(key, call);
  }

  toRecord(steps: StepRecord[]): TurnPrompts | undefined {
    for (const step of steps) {
      const sent = this.#unwritten.get(step.key)?.sent;
      if (!sent) continue;
      this.#unwritten.delete(step.key);
      // A retry that drops one of these steps drops this one too.
      const before = steps.filter(({ branch, order = Infinity }) => branch === step.branch && order <= step.after);
      const stored = this.#store(sent, new Set(before.flatMap(journaledTexts)));
      if (stored) this.#calls[step.key] = stored;
    }
    if (this.#places.size === 0) return undefined;
    return { ids: [...this.#places.keys()].join(''), texts: { ...this.#texts }, calls: { ...this.#calls } };
  }

  #store({ system, messages, tools, schema }: Snapshot, journaled: Set<string>): StoredPrompt | undefined {
    const added = new Map<string, string>();
    const placeOf = (part: Part): number => {
      const { id, text, isStored } =
        typeof part === 'string' ? { id: this.#idOf(part), text: part, isStored: journaled.has(part) } : part;
      if (!isStored && !(id in this.#texts) && !this.#earlier.includes(id)) added.set(id, text);
      const place = this.#places.get(id) ?? this.#places.size;
      this.#places.set(id, place);
      return place;
    };
    const stored = {
      system: placeOf(system),
      messages: messages.flatMap((json) => cutUp(json, journaled)).map(placeOf),
      tools: tools.length > 0 ? tools.map(placeOf) : undefined,
      schema: schema === undefined ? undefined : placeOf(schema),
    };
    const chars = [...Object.values(this.#texts), ...added.values()].reduce((sum, { length }) => sum + length, 0);
    if (chars > MAX_KEPT_CHARS) return undefined;
    for (const [id, text] of added) this.#texts[id] = text;
    return stored;
  }

  #jsonOf(message: ModelMessage): string {
    const write = (): string => `${JSON.stringify(promptMessage(message))},`;
    if (message.role === 'tool' || 'calls' in message || 'images' in message) return write();
    const json = this.#plain[message.role].get(message.text) ?? write();
    this.#plain[message.role].set(message.text, json);
    return json;
  }

  #idOf(text: string): string {
    const id = this.#ids.get(text) ?? pieceId(text);
    this.#ids.set(text, id);
    return id;
  }
}
