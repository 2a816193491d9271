import type { JsonObject } from '../../../shared/json.js';
import type { WireMessage } from '../wire/history.js';
import { listOf, objectOf } from '../wire/json.js';
import { systemPrompt } from '../wire/output.js';
import type { WireRequest } from '../wire/provider.js';
import type { WireTools } from '../wire/tools.js';
import { type Body, commonEffort, resultOf } from './request.js';

/** The least that the API takes. */
const MIN_OUTPUT_TOKENS = 16;

/** OpenAI stores nothing, so the reasoning comes to Foyer encrypted and goes back with each round. */
export function responsesRequest({ model, settings, system, history, tools, output }: WireRequest): Body {
  const withTools = tools.list.length > 0;
  const effort = commonEffort(settings);
  return {
    model,
    stream: true,
    store: false,
    include: ['reasoning.encrypted_content'],
    instructions: systemPrompt(system, output?.strict && output.allRequired ? undefined : output) || undefined,
    input: history.flatMap((message) => itemsOf(message, tools)),
    max_output_tokens: settings.max_tokens && Math.max(settings.max_tokens, MIN_OUTPUT_TOKENS),
    reasoning: effort && { effort },
    // Unless told otherwise, this API makes a tool strict, and so every optional argument required.
    tools: withTools
      ? tools.list.map(({ name, description, schema }) => ({
          type: 'function',
          name,
          description,
          parameters: schema,
          strict: false,
        }))
      : undefined,
    text: output?.strict && {
      format: { type: 'json_schema', name: 'answer', schema: output.strict, strict: output.allRequired },
    },
  };
}

/** The body without what a 400 complains of; undefined when it names nothing that was sent. */
export function withoutRefused(body: Body, complaint: string): Body | undefined {
  const input: JsonObject[] = Array.isArray(body.input) ? body.input : [];
  if (body.reasoning && /reasoning\.effort|supported values/i.test(complaint)) return { ...body, reasoning: undefined };
  if (!/encrypted|reasoning/i.test(complaint)) return undefined;
  // Reasoning cannot be read under another key, as after a change of keys while a card waited. An item's id ties it
  // to the reasoning before it.
  const plain = input.filter(({ type }) => type !== 'reasoning').map((item) => ({ ...item, id: undefined }));
  if (plain.length < input.length) return { ...body, input: plain };
  return body.include ? { ...body, include: undefined } : undefined;
}

function itemsOf(message: WireMessage, tools: WireTools): Body[] {
  const { text } = message;
  if (message.role === 'user') {
    const images = message.images.map(({ mediaType, base64 }) => ({
      type: 'input_image',
      image_url: `data:${mediaType};base64,${base64}`,
      detail: 'auto',
    }));
    return [{ role: 'user', content: [...images, ...(text ? [{ type: 'input_text', text }] : [])] }];
  }
  const { calls } = message;
  const rebuilt = (): Body[] => [
    ...(text ? [{ role: 'assistant', content: text }] : []),
    ...calls.map((call) => {
      const { name, input } = tools.toWire(call);
      return { type: 'function_call', call_id: call.id, name, arguments: JSON.stringify(input) };
    }),
  ];
  const results = calls.map((call) => ({ type: 'function_call_output', call_id: call.id, output: resultOf(call) }));
  return [...(ownItems(message) ?? rebuilt()), ...results];
}

/** The model's own items, as long as they can be read back and hold exactly the calls that are being answered. */
function ownItems({ raw, calls }: WireMessage & { role: 'assistant' }): JsonObject[] | undefined {
  const items = listOf(objectOf(raw).output).map(objectOf);
  const made = items.filter(({ type }) => type === 'function_call');
  const isSame = made.length === calls.length && calls.every(({ id }, index) => id === made[index]?.call_id);
  const isReadable = items.every((item) => item.type !== 'reasoning' || item.encrypted_content);
  return made.length > 0 && isSame && isReadable ? items : undefined;
}
