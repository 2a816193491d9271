import { LRUCache } from 'lru-cache';
import type { Endpoint } from '../endpoints.js';
import { ProviderFailure } from '../failure.js';
import type { ModelProvider, ModelReply, ModelRequest, ModelSettings, ModelStream } from '../model.js';
import { OllamaApi } from '../ollama/api.js';
import type { WireProvider } from '../replies/steady-provider.js';
import { InputSchemas } from '../wire/tools.js';
import { ChatApi, POINTS_TO_RESPONSES } from './chat-api.js';
import { EmbeddingBatches } from './embedding-batches.js';
import { embedTexts } from './embeddings.js';
import { ResponsesApi } from './responses-api.js';

const REASONING_MODEL = /^(ft:)?(o\d|gpt-([5-9]|[1-2]\d)\b|codex)/;

type Api = Pick<ModelProvider, 'generate'>;

/**
 * OpenAI, Gemini, Ollama and any server that copies them. All have chat completions. OpenAI's reasoning models and
 * Ollama do better on an API of their own, which a gateway in front of them may lack.
 */
export class OpenAiProvider implements WireProvider {
  readonly inputs: InputSchemas;
  readonly #endpoint: Endpoint;
  readonly #chat: Api;
  readonly #own: Api;
  /** Models that turned out to need the other API. */
  readonly #moved = new LRUCache<string, Api>({ max: 100 });
  readonly #batches = new EmbeddingBatches();

  constructor(endpoint: Endpoint) {
    this.inputs = new InputSchemas(['google', 'ollama'].includes(endpoint.dialect) ? 'basic' : 'full');
    this.#endpoint = endpoint;
    this.#chat = new ChatApi(endpoint, this.inputs);
    this.#own = new (endpoint.dialect === 'ollama' ? OllamaApi : ResponsesApi)(endpoint, this.inputs);
  }

  async generate(
    model: string,
    request: ModelRequest,
    settings: ModelSettings,
    stream: ModelStream,
  ): Promise<ModelReply> {
    const first = this.#moved.get(model) ?? this.#usualApi(model);
    try {
      return await first.generate(model, request, settings, stream);
    } catch (error) {
      const isChat = first === this.#chat;
      if (!(isChat ? needsResponses(error) : lacksApi(error))) throw error;
      const other = isChat ? this.#own : this.#chat;
      const reply = await other.generate(model, request, settings, stream).catch((second: unknown) => {
        throw isChat && lacksApi(second) ? error : second;
      });
      this.#moved.set(model, other);
      return reply;
    }
  }

  embed(model: string, texts: string[], signal: AbortSignal): Promise<number[][]> {
    return this.#batches.embed(model, texts, (batch) => embedTexts(this.#endpoint, { model, texts: batch, signal }));
  }

  #usualApi(model: string): Api {
    const { dialect } = this.#endpoint;
    return dialect === 'ollama' || (dialect === 'openai' && REASONING_MODEL.test(model)) ? this.#own : this.#chat;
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
