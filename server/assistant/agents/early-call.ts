import { isDeepStrictEqual } from 'node:util';
import type { LlmConfig } from '../../../shared/config/config.js';
import type { ModelReply, ModelRequest, ModelStream, Senses } from '../../models/model.js';

export interface ModelAsk {
  request: ModelRequest;
  llm: LlmConfig;
  hasAnswer?: Senses['hasAnswer'];
  /** Its system prompt and schema follow from the config alone. */
  isFixed?: boolean;
}

/** A model call begun on a guess. Its text is held back, and its tool calls are only data, until it is adopted. */
export class EarlyCall {
  readonly reply: Promise<ModelReply>;
  readonly #stop = new AbortController();
  #asked: ModelAsk | undefined;
  #held = '';
  #listener: Omit<ModelStream, 'signal'> | undefined;

  constructor(
    prepare: (signal: AbortSignal) => Promise<ModelAsk>,
    generate: (ask: ModelAsk, stream: ModelStream) => Promise<ModelReply>,
  ) {
    const { signal } = this.#stop;
    this.reply = prepare(signal).then((ask) => {
      this.#asked = ask;
      return generate(ask, {
        signal,
        onText: (text) => {
          if (this.#listener) this.#listener.onText?.(text);
          else this.#held += text;
        },
        onReset: () => {
          this.#held = '';
          this.#listener?.onReset?.();
        },
      });
    });
    this.reply.catch(() => {});
  }

  /** Only a request identical to the guess takes over the call. */
  adopt(ask: ModelAsk, stream: ModelStream): Promise<ModelReply> | undefined {
    if (!isDeepStrictEqual(ask, this.#asked)) return undefined;
    stream.signal.addEventListener('abort', () => this.abort(), { once: true });
    this.#listener = stream;
    if (this.#held) stream.onText?.(this.#held);
    return this.reply;
  }

  abort(): void {
    this.#stop.abort();
  }
}
