import Anthropic, { APIConnectionError, APIConnectionTimeoutError, APIError } from '@anthropic-ai/sdk';
import type { Json } from '../../../shared/json.js';
import type { Endpoint } from '../endpoints.js';
import { connectionFailure, httpFailure, ProviderFailure, silence, transientFailure } from '../failure.js';
import type { ModelReply, ModelStream } from '../model.js';
import { modelFetch } from '../model-fetch.js';
import { withWatchdog } from '../post.js';
import { readWhole } from '../read-body.js';
import type { WireProvider, WireReply, WireRequest } from '../wire/provider.js';
import { InputSchemas } from '../wire/tools.js';
import { readStream, type StreamedMessage } from './read-stream.js';
import { anthropicRequest, type Params, withoutThinking } from './request.js';

const MAX_PAUSES = 4;
const WORKSPACE_ADVICE =
  "Set the workspace beside the key: ANTHROPIC_WORKSPACE_ID, workspaceId in createFoyer's providers, or the tenant's providers.anthropic.workspace_id.";

export class AnthropicProvider implements WireProvider {
  readonly inputs = new InputSchemas('full');
  readonly #client: Anthropic;
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.#client = new Anthropic({
      // Given no key, the SDK would look for the machine's own credentials.
      apiKey: endpoint.apiKey ?? 'none',
      baseURL: endpoint.baseUrl,
      defaultHeaders: headersFor(endpoint),
      fetch: withBoundedErrors(endpoint.fetch ?? modelFetch),
      maxRetries: 0,
      timeout: endpoint.stallMs,
      logLevel: 'off',
      // Foyer has a span for the call. A second would count its tokens twice.
      openTelemetry: false,
    });
  }

  async generate(request: WireRequest, stream: ModelStream): Promise<WireReply> {
    const { tools } = request;
    const message = await this.#finish(anthropicRequest(request), stream);
    const stop = stopOf(message);
    const calls = stop === 'tools' ? message.calls.map(({ id, name, json }) => tools.fromWire(id, name, json)) : [];
    // Blocks of plain text say no more than the reply's text, and the journal would store them beside it.
    const isPlain = message.blocks.every(({ type }) => type === 'text');
    const reusable = stop === 'tools' || (stop === 'end' && message.calls.length === 0 && !isPlain);
    // Blocks are parsed JSON.
    const raw = reusable ? (message.blocks as unknown as Json) : undefined;
    return { text: message.text, calls, stop, raw, usage: message.usage };
  }

  /** A paused turn goes on when it is sent back. */
  async #finish(params: Params, stream: ModelStream): Promise<StreamedMessage> {
    let message = await this.#send(params, stream);
    for (let pauses = 0; message.stopReason === 'pause_turn' && pauses < MAX_PAUSES; pauses++) {
      const { blocks, text, calls, usage } = message;
      const paused = blocks.length > 0 ? [{ role: 'assistant' as const, content: blocks }] : [];
      const rest = await this.#send({ ...params, messages: [...params.messages, ...paused] }, stream);
      message = {
        blocks: [...blocks, ...rest.blocks],
        text: text + rest.text,
        calls: [...calls, ...rest.calls],
        stopReason: rest.stopReason,
        usage: { input: usage.input + rest.usage.input, output: usage.output + rest.usage.output },
      };
    }
    return message;
  }

  async #send(params: Params, stream: ModelStream): Promise<StreamedMessage> {
    try {
      return await withWatchdog(this.#endpoint, stream.signal, async (signal, watchdog) => {
        const response = await this.#client.messages.create(params, { signal }).asResponse();
        return readStream(response, watchdog, stream);
      });
    } catch (error) {
      const failure = error instanceof APIConnectionTimeoutError ? silence(this.#endpoint) : failureOf(error);
      const repaired = failure.status === 400 ? repair(params, failure.message) : undefined;
      if (repaired) return this.#send(repaired, stream);
      throw failure;
    }
  }
}

/** Each repair removes what it answers, so none is tried twice. */
function repair(params: Params, complaint: string): Params | undefined {
  // A deploy while a card waits can change the prompt or tools that a run's thinking is bound to.
  if (/thinking|signature|different conversation/i.test(complaint)) return withoutThinking(params);
  if (!params.output_config?.effort || !/effort/i.test(complaint)) return undefined;
  const { format } = params.output_config;
  return { ...params, output_config: format ? { format } : undefined };
}

function stopOf({ stopReason, calls }: StreamedMessage): ModelReply['stop'] {
  switch (stopReason) {
    case 'tool_use':
      return calls.length > 0 ? 'tools' : 'end';
    case 'end_turn':
    case 'stop_sequence':
      return 'end';
    case 'refusal':
      return 'refusal';
    case 'schema_enforcement_failed':
      throw transientFailure('its reply did not fit the schema');
    default:
      return 'length';
  }
}

function failureOf(error: unknown): ProviderFailure {
  if (error instanceof ProviderFailure) return error;
  if (error instanceof APIConnectionError || !(error instanceof APIError)) return connectionFailure(error);
  const said = error.apiMessage ?? '';
  const lacksWorkspace = error.status === 400 && /workspace.id/i.test(said);
  return httpFailure(error.status ?? 500, lacksWorkspace ? `${WORKSPACE_ADVICE} ${said}` : said, error.headers);
}

/** The SDK reads the body of an error whole, however long it is. */
function withBoundedErrors(send: typeof fetch): typeof fetch {
  return async (url, init) => {
    const response = await send(url, init);
    if (response.ok) return response;
    return new Response(await readWhole(response), { status: response.status, headers: [...response.headers] });
  };
}

function headersFor({ apiKey, workspaceId, tenantUrl, tenantKey }: Endpoint): Record<string, string | null> {
  return {
    ...(tenantUrl && withoutProcessHeaders(apiKey)),
    // A workspace in the process's headers belongs to the process's key.
    ...((workspaceId || tenantKey) && { 'anthropic-workspace-id': workspaceId ?? null }),
  };
}

/** The SDK adds ANTHROPIC_CUSTOM_HEADERS to every request, and they often hold a gateway's credential. */
function withoutProcessHeaders(apiKey = 'none'): Record<string, string | null> {
  const names = (process.env.ANTHROPIC_CUSTOM_HEADERS ?? '')
    .split('\n')
    .flatMap((line) => (line.includes(':') ? line.slice(0, line.indexOf(':')).trim() : []));
  return { ...Object.fromEntries(names.map((name) => [name, null])), authorization: `Bearer ${apiKey}` };
}
