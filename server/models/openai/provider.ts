import { LRUCache } from 'lru-cache';
import type { Endpoint } from '../endpoints.js';
import { ProviderFailure } from '../failure.js';
import type { ModelStream } from '../model.js';
import { askOllama } from '../ollama/api.js';
import type { WireProvider, WireReply, WireRequest } from '../wire/provider.js';
import { InputSchemas } from '../wire/tools.js';
import { ChatApi, POINTS_TO_RESPONSES } from './chat-api.js';
import { EmbeddingBatches } from './embedding-batches.js';
import { embedTexts } from './embeddings.js';
import { askResponses } from './responses-api.js';

const REASONING_MODEL = /^(ft:)?(o\d|gpt-([5-9]|[1-2]\d)\b|codex)/;

/**
 * OpenAI, Gemini, Ollama and any server that copies them. All have chat completions. OpenAI's reasoning models and
 * Ollama do better on an API of their own, which a gateway in front of them may lack.
 */
export class OpenAiProvider implements WireProvider {
  readonly inputs: InputSchemas;
  readonly #endpoint: Endpoint;
  readonly #chat: ChatApi;
  /** For a model that turned out to need the other API: whether that is chat completions. */
  readonly #moved = new LRUCache<string, boolean>({ max: 100 });
  readonly #batches = new EmbeddingBatches();

  constructor(endpoint: Endpoint) {
    this.inputs = new InputSchemas(['google', 'ollama'].includes(endpoint.dialect) ? 'basic' : 'full');
    this.#endpoint = endpoint;
    this.#chat = new ChatApi(endpoint);
  }

  async generate(request: WireRequest, stream: ModelStream): Promise<WireReply> {
    const { model } = request;
    const { dialect } = this.#endpoint;
    const askOwn = dialect === 'ollama' ? askOllama : askResponses;
    const ask = (asChat: boolean): Promise<WireReply> =>
      asChat ? this.#chat.generate(request, stream) : askOwn(this.#endpoint, request, stream);
    const prefersOwn = dialect === 'ollama' || (dialect === 'openai' && REASONING_MODEL.test(model));
    const isChat = this.#moved.get(model) ?? !prefersOwn;
    try {
      return await ask(isChat);
    } catch (error) {
      if (!(isChat ? needsResponses(error) : lacksApi(error))) throw error;
      const reply = await ask(!isChat).catch((second: unknown) => {
        throw isChat && lacksApi(second) ? error : second;
      });
      this.#moved.set(model, !isChat);
      return reply;
    }
  }

  embed(model: string, texts: string[], signal: AbortSignal): Promise<number[][]> {
    return this.#batches.embed(model, texts, (batch) => embedTexts(this.#endpoint, { model, texts: batch, signal }));
  }
}

function needsResponses(error: unknown): boolean {
  return error instanceof ProviderFailure && !error.retryable && POINTS_TO_RESPONSES.test(error.message);
}

/** A key that may use only chat completions counts too. */
function lacksApi(error: unknown): boolean {
  if (!(error instanceof ProviderFailure)) return false;
  const { status = 0, detail } = error;
  if ([400, 401, 403, 404].includes(status) && /[/.]responses|responses api|\/api\/chat/i.test(detail)) return true;
  return [405, 501].includes(status) || (status === 404 && !/model|image/i.test(detail));
}
