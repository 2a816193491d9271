import { isRecord, type JsonSchema } from '../../../shared/json.js';
import type { Dialect } from '../endpoints.js';
import type { ModelSettings } from '../model.js';
import { type AnsweredCall, alternating, type WireMessage } from '../wire/history.js';
import { objectOf } from '../wire/json.js';
import { systemPrompt, type WireOutput } from '../wire/output.js';
import { flatten } from '../wire/plain-schema.js';
import type { WireRequest } from '../wire/provider.js';
import { writeSchema } from '../wire/write-schema.js';
import { REASONING_FIELDS } from './reasoning.js';

export type Body = Record<string, unknown>;

type Context = WireRequest & { dialect: Dialect };

/** Gemini takes this in place of a signature, on a call that another model made. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };
const TAKES_TEMPERATURE = /^(ft:)?(gpt-[34]|chatgpt-)/;
const REASONS_WITH_TOOLS = /^(o\d|gpt-5(\.[0-3])?(-|$))/;

export function chatRequest(context: Context): Body {
  const { model, dialect, settings, history, tools, output } = context;
  const enforced = dialect === 'openai' && output?.strict && output.allRequired;
  const system = systemPrompt(context.system, enforced ? undefined : output);
  const body: Body = {
    model,
    stream: true,
    stream_options: { include_usage: true },
    messages: [
      ...(system ? [{ role: 'system', content: system }] : []),
      ...alternating(history).flatMap((message) => messagesOf(message, context)),
    ],
    [dialect === 'openai' ? 'max_completion_tokens' : 'max_tokens']: settings.max_tokens,
    temperature: dialect !== 'openai' || TAKES_TEMPERATURE.test(model) ? settings.temperature : undefined,
    reasoning_effort: effortOf(context),
  };
  if (tools.list.length > 0) {
    body.tools = tools.list.map(({ name, description, schema }) => {
      // Gemini refuses an object with no properties.
      const empty = dialect === 'google' && isRecord(schema.properties) && Object.keys(schema.properties).length === 0;
      return { type: 'function', function: { name, description, parameters: empty ? undefined : schema } };
    });
  }
  if (output?.strict) {
    const json_schema = { name: 'answer', schema: output.strict, strict: output.allRequired };
    body.response_format = { type: 'json_schema', json_schema };
  }
  return body;
}

/** The body without the optional setting that a 400 complains of; undefined when it names none that was sent. */
export function withoutRefused(body: Body, complaint: string, output?: WireOutput): Body | undefined {
  const messages: Body[] = Array.isArray(body.messages) ? body.messages : [];
  const named = (key: string): boolean => body[key] !== undefined && complaint.includes(key);
  const refused = ['temperature', 'stream_options'].find(named);
  if (refused) return { ...body, [refused]: undefined };
  if (named('max_tokens') && complaint.includes('max_completion_tokens')) {
    return { ...body, max_tokens: undefined, max_completion_tokens: body.max_tokens };
  }
  if (output && body.response_format && /response_format|json_schema/.test(complaint)) {
    const told = String(messages[0]?.content).includes(output.instruction);
    const instruction = told ? [] : [{ role: 'system', content: output.instruction }];
    return { ...body, response_format: undefined, messages: [...instruction, ...messages] };
  }
  if (Array.isArray(body.tools) && /grammar|schema conversion/i.test(complaint)) {
    const tools = body.tools.map(withBasicSchema);
    if (JSON.stringify(tools) !== JSON.stringify(body.tools)) return { ...body, tools };
  }
  // A server may send reasoning that it does not take back, or find a signature outdated.
  const hasReasoning = (message: Body): boolean => REASONING_FIELDS.some((name) => message[name] !== undefined);
  if (/reasoning(?!.?effort)|signature/i.test(complaint) && messages.some(hasReasoning)) {
    const blank = Object.fromEntries(REASONING_FIELDS.map((name) => [name, undefined]));
    return { ...body, messages: messages.map((message) => ({ ...message, ...blank })) };
  }
  return undefined;
}

/** llama.cpp compiles the tools into a grammar, and fails on a pattern with `\d` in it, or on a large bound. */
function withBasicSchema(tool: { function: { parameters?: JsonSchema } }): Body {
  const parameters = writeSchema(flatten(tool.function.parameters ?? {}).schema, 'basic');
  return { ...tool, function: { ...tool.function, parameters } };
}

/** The efforts above `high` are Anthropic's. */
export function commonEffort({ effort }: ModelSettings): string | undefined {
  return effort === 'xhigh' || effort === 'max' ? 'high' : effort;
}

/** Only Anthropic has a flag for a call that failed. */
export function resultOf({ result, failed }: AnsweredCall): string {
  return failed ? `Error: ${result}` : result;
}

function effortOf({ model, dialect, settings, tools }: Context): string | undefined {
  if (dialect === 'openai' && TAKES_TEMPERATURE.test(model)) return undefined;
  // From GPT-5.4 on, chat completions take tools only with reasoning turned off.
  const recent = dialect === 'openai' && model.startsWith('gpt-') && !REASONS_WITH_TOOLS.test(model);
  if (recent && tools.list.length > 0) return 'none';
  return commonEffort(settings);
}

function messagesOf(message: WireMessage, { dialect, tools }: Context): Body[] {
  const { text } = message;
  if (message.role === 'user') {
    const images = message.images.map(({ mediaType, base64 }) => ({
      type: 'image_url',
      image_url: { url: `data:${mediaType};base64,${base64}` },
    }));
    const content = images.length > 0 ? [...images, ...(text ? [{ type: 'text', text }] : [])] : text;
    return [{ role: 'user', content }];
  }
  if (message.calls.length === 0) return [{ role: 'assistant', content: text }];
  const raw = objectOf(message.raw);
  const extras = objectOf(raw.extra_content);
  const reasoning = Object.fromEntries(REASONING_FIELDS.map((name) => [name, raw[name]]));
  const tool_calls = message.calls.map((call, index) => {
    const { name, input } = tools.toWire(call);
    return {
      id: call.id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
      extra_content: extras[call.id] ?? (dialect === 'google' && index === 0 ? UNSIGNED : undefined),
    };
  });
  return [
    { role: 'assistant', content: text || null, ...reasoning, tool_calls },
    ...message.calls.map((call) => ({ role: 'tool', tool_call_id: call.id, content: resultOf(call) })),
  ];
}
