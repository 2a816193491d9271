import { type Attributes, SpanKind } from '@opentelemetry/api';
import type { Prompt, PromptMessage } from '../../../shared/admin/prompts.js';
import type { RuleVerdict } from '../../../shared/admin/rules.js';
import type { JsonObject } from '../../../shared/json.js';
import type { Usage } from '../../../shared/usage.js';
import type { SpanPlan } from './tracing.js';

// Every span's name and attributes. Those under `gen_ai.` and `mcp.` follow version 1.41.0 of OpenTelemetry's semantic
// conventions, where none is stable yet.

const PROVIDERS = new Map([
  ['google', 'gcp.gemini'],
  ['gemini', 'gcp.gemini'],
]);
const FINISH_REASONS = { end: 'stop', tools: 'tool_call', length: 'length', refusal: 'content_filter' };

interface TurnHeading {
  tenant: string;
  conversationId: string;
  turnId: string;
  tenantVersion: number;
  isResumed: boolean;
}

/** `statusOf` gives the reply's status as the run left it, or nothing if another process has the turn. */
export function turnSpan<Left>(
  { tenant, conversationId, turnId, tenantVersion, isResumed }: TurnHeading,
  statusOf: (left: Left) => string | undefined,
): SpanPlan<Left> & { common: Attributes; isResumed: boolean } {
  return {
    name: isResumed ? 'turn (resumed)' : 'turn',
    kind: SpanKind.SERVER,
    isResumed,
    common: { 'foyer.tenant': tenant, 'gen_ai.conversation.id': conversationId },
    attributes: { 'foyer.turn.id': turnId, 'foyer.config.version': tenantVersion },
    ended: (left) => {
      const status = statusOf(left) ?? 'interrupted';
      return { attributes: { 'foyer.turn.status': status }, errorType: status === 'failed' ? status : undefined };
    },
  };
}

export function routeSpan(): SpanPlan<{ mode: string; tasks?: { member: { name: string } }[] }> {
  return {
    name: 'route',
    attributes: {},
    mayReplay: true,
    ended: ({ mode, tasks = [] }) => ({
      attributes: { 'foyer.route.mode': mode, 'foyer.route.agents': tasks.map(({ member }) => member.name) },
    }),
  };
}

export function guessSpan(agent: string): SpanPlan<unknown> {
  return { name: `guess ${agent}`, attributes: { 'gen_ai.agent.name': agent }, standsApart: true };
}

export function agentSpan(agent: string): SpanPlan<string> {
  return {
    name: `invoke_agent ${agent}`,
    attributes: { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': agent },
    mayReplay: true,
  };
}

export function customStepSpan(name: string): SpanPlan<unknown> {
  // The name is the agent's own text, and may hold an id.
  return { name: 'step', attributes: {}, content: () => ({ 'foyer.step.name': name }) };
}

interface Chat {
  /** With its provider in front. */
  model: string;
  purpose: string;
  settings: { temperature?: number; max_tokens?: number };
  prompt(): Prompt;
}

type Reply = Required<Omit<PromptMessage & { role: 'assistant' }, 'role'>> & {
  stop: keyof typeof FINISH_REASONS;
  usage: Usage;
};

export function chatSpan({ model, purpose, settings, prompt }: Chat): SpanPlan<Reply> {
  const [provider = '', ...rest] = model.split('/');
  const id = rest.join('/');
  return {
    name: `chat ${id}`,
    kind: SpanKind.CLIENT,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': PROVIDERS.get(provider) ?? provider,
      'gen_ai.request.model': id,
      'gen_ai.request.temperature': settings.temperature,
      'gen_ai.request.max_tokens': settings.max_tokens,
      'foyer.purpose': purpose,
    },
    content: () => {
      const { system, messages } = prompt();
      return {
        'gen_ai.system_instructions': JSON.stringify([{ type: 'text', content: system }]),
        'gen_ai.input.messages': JSON.stringify(messages.map(conventional)),
      };
    },
    ended: ({ text, calls, stop, usage }) => ({
      attributes: {
        'gen_ai.response.finish_reasons': [FINISH_REASONS[stop]],
        'gen_ai.usage.input_tokens': usage.input,
        'gen_ai.usage.output_tokens': usage.output,
      },
      content: () => ({
        'gen_ai.output.messages': JSON.stringify([
          { ...conventional({ role: 'assistant', text, calls }), finish_reason: FINISH_REASONS[stop] },
        ]),
      }),
    }),
  };
}

export function retrievalSpan(
  namespace: string | undefined,
  query: string,
): SpanPlan<{ documentId: string; score: number }[]> {
  const source = namespace ?? 'conversation';
  return {
    name: `retrieval ${source}`,
    kind: SpanKind.CLIENT,
    attributes: { 'gen_ai.operation.name': 'retrieval', 'gen_ai.data_source.id': source },
    content: () => ({ 'gen_ai.retrieval.query.text': query }),
    ended: (found) => ({
      attributes: { 'foyer.retrieval.count': found.length, 'foyer.retrieval.top_score': found[0]?.score },
      content: () => ({
        'gen_ai.retrieval.documents': JSON.stringify(found.map(({ documentId: id, score }) => ({ id, score }))),
      }),
    }),
  };
}

/** Its lookups are spans within it. What they find may be about someone else, so it is never content. */
export function rulesSpan(tool: string): SpanPlan<RuleVerdict[]> {
  return {
    name: `rules ${tool}`,
    attributes: { 'gen_ai.tool.name': tool },
    hidesContent: true,
    ended: (verdicts) => ({
      attributes: {
        'foyer.rules.verdicts': verdicts.map(
          ({ rule, verdict, mode }) => `${rule}: ${verdict}${mode === 'observe' ? ' (observed)' : ''}`,
        ),
      },
    }),
  };
}

interface ToolUse {
  tool: { name: string; risk: string };
  /** `local`, `http`, `mcp`, `a2a` or `page`. */
  protocol: string;
  callId?: string;
  argumentsText(): string;
}

export function toolSpan(use: ToolUse): SpanPlan<{ status: string; result?: unknown; unreachable?: boolean }> {
  const { tool, protocol, callId } = use;
  return {
    name: `execute_tool ${tool.name}`,
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool.name,
      'gen_ai.tool.call.id': callId,
      'gen_ai.tool.type': protocol === 'local' ? 'function' : 'extension',
      'mcp.method.name': protocol === 'mcp' ? 'tools/call' : undefined,
      'foyer.tool.protocol': protocol,
      'foyer.tool.risk': tool.risk,
    },
    content: () => ({ 'gen_ai.tool.call.arguments': use.argumentsText() }),
    ended: ({ status, result, unreachable }) => ({
      attributes: { 'foyer.tool.outcome': status },
      errorType: unreachable ? 'unreachable' : status === 'done' || status === 'input_required' ? undefined : status,
      content: () => ({ 'gen_ai.tool.call.result': JSON.stringify(result) }),
    }),
  };
}

function conventional(message: PromptMessage): { role: string; parts: JsonObject[] } {
  const { role } = message;
  if (role === 'tool') {
    const parts = message.results.map(({ callId, content }) => ({
      type: 'tool_call_response',
      id: callId,
      response: content,
    }));
    return { role, parts };
  }
  const calls = role === 'assistant' ? (message.calls ?? []) : [];
  return {
    role,
    parts: [
      ...(message.text ? [{ type: 'text', content: message.text }] : []),
      ...calls.map((call) => ({ type: 'tool_call', id: call.id, name: call.name, arguments: call.arguments })),
    ],
  };
}
