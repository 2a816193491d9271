import type { LlmConfig, TenantConfig } from '../../shared/config/config.js';
import { messageOf } from '../../shared/errors.js';
import { type ModelMessage, type ModelRequest, type ModelTool, OFFLINE_MODEL } from '../models/model.js';
import type { Models } from '../models/models.js';

const TIMEOUT_MS = 120_000;
const PARCEL: ModelTool = {
  name: 'find_parcel',
  title: 'Find a parcel',
  description: 'Says where a parcel is',
  input_schema: { type: 'object', properties: { number: { type: 'string' } }, required: ['number'] },
  risk: 'read',
};

export interface LiveResult {
  model: string;
  test: 'text' | 'structured output' | 'tool call' | 'embedding';
  ok: boolean;
  /** Why it failed. */
  message?: string;
}

type Ask = (request: Pick<ModelRequest, 'messages' | 'tools' | 'schema'>) => ReturnType<Models['generate']>;

/** Tries every model of a config on what a turn will ask of it, each by itself, with no fallback to hide a failure. */
export async function checkLive(config: TenantConfig, models: Models): Promise<LiveResult[]> {
  const { providers } = config;
  const results: LiveResult[] = [];
  const attempt = async (model: string, test: LiveResult['test'], work: () => Promise<unknown>): Promise<boolean> => {
    const message = await work().then(() => undefined, messageOf);
    results.push({ model, test, ok: message === undefined, message });
    return message === undefined;
  };

  for (const [model, llm] of modelsOf(config, models.defaultModel(providers))) {
    const ask: Ask = (request) =>
      models.generate(
        { purpose: { kind: 'custom' }, system: 'This is a connection test. Be brief.', ...request },
        { llm: { ...llm, model, fallback_model: undefined }, providers },
        { signal: AbortSignal.timeout(TIMEOUT_MS) },
      );
    if (!(await attempt(model, 'text', () => tryText(ask)))) continue;
    await attempt(model, 'structured output', () => tryJson(ask));
    await attempt(model, 'tool call', () => tryTool(ask));
  }
  const embedding = config.defaults.rag.embedding_model;
  if (embedding.includes('/')) {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    await attempt(embedding, 'embedding', () => models.embed(embedding, ['A connection test'], { providers, signal }));
  }
  return results;
}

function modelsOf({ defaults, agents, supervisor }: TenantConfig, defaultModel: string): Map<string, LlmConfig> {
  const base = { model: defaultModel, ...defaults.llm };
  const settings = [
    base,
    ...Object.values(agents).map((agent) => ({ ...base, ...agent.llm })),
    ...[supervisor.routing_model, supervisor.history_summary_model].map((model) => ({ ...base, model })),
  ];
  const found = new Map<string, LlmConfig>();
  for (const llm of settings) {
    for (const model of [llm.model, llm.fallback_model]) {
      if (model && model !== OFFLINE_MODEL && !found.has(model)) found.set(model, llm);
    }
  }
  return found;
}

async function tryText(ask: Ask): Promise<void> {
  const { text, stop } = await ask({ messages: [{ role: 'user', text: 'Say hello.' }] });
  if (text.trim() === '') throw new Error(`It answered with no text${stop === 'length' ? '; raise max_tokens' : ''}.`);
}

async function tryJson(ask: Ask): Promise<void> {
  const schema = {
    type: 'object',
    properties: { ok: { type: 'boolean' } },
    required: ['ok'],
    additionalProperties: false,
  };
  const { text } = await ask({ messages: [{ role: 'user', text: 'Answer with "ok" set to true.' }], schema });
  if (!/"ok"\s*:\s*(true|false)/.test(text)) throw new Error('Its answer did not fit the schema. Routing needs that.');
}

async function tryTool(ask: Ask): Promise<void> {
  const question: ModelMessage = { role: 'user', text: 'Use your tool to find parcel P-7.' };
  const { text, calls, raw } = await ask({ messages: [question], tools: [PARCEL] });
  if (!calls.some((call) => call.name === PARCEL.name && !call.malformed)) {
    throw new Error('It did not call the tool. Agents with tools need a model that does.');
  }
  const results = calls.map(({ id }) => ({ callId: id, outcome: 'done' as const, content: 'It is in Lyon.' }));
  await ask({
    messages: [question, { role: 'assistant', text, calls, raw }, { role: 'tool', results }],
    tools: [PARCEL],
  });
}
