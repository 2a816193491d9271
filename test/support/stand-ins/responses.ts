import { randomUUID } from 'node:crypto';
import { checkObjectRoot, checkStrictFormat, onlyKeys, rule } from './rules.js';
import { AFTER_TEXT, argumentsOf, pieces } from './stand-in.js';

const PARAMETERS = 'model input instructions stream store include tools text reasoning max_output_tokens'.split(' ');
const newId = (kind) => `${kind}_${randomUUID().slice(-12)}`;
const frame = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

/** OpenAI's Responses API. Each reply opens with reasoning, and an item with an id is taken back only behind it. */
export function responses() {
  const reasoningOf = new Map();
  return {
    overloaded: frame({ type: 'response.failed', response: { status: 'failed', error: { code: 'server_error' } } }),
    check({ body }) {
      onlyKeys(body, PARAMETERS, '');
      rule(body.store === false, "A customer's words must not be stored");
      rule(!(body.max_output_tokens < 16), 'max_output_tokens: expected a value >= 16');
      rule(body.reasoning?.effort !== 'none' || !body.model.includes('astra'), 'reasoning.effort: unsupported value');
      for (const tool of body.tools ?? []) {
        onlyKeys(tool, ['type', 'name', 'description', 'parameters', 'strict'], 'tools: ');
        rule(/^[a-zA-Z0-9_-]{1,64}$/.test(tool.name), 'tools.name: does not match pattern');
        rule(tool.strict === false, 'tools.strict: the default would make every argument required');
        checkObjectRoot(tool.parameters, 'tools.parameters');
      }
      checkStrictFormat(body.text?.format);
      checkInput(body.input, reasoningOf);
    },
    summary: ({ input, instructions = '', tools = [], text }) => ({
      structured: Boolean(text?.format),
      system: instructions,
      tools: tools.map(({ name }) => name),
      said: input.findLast(({ role }) => role === 'user').content.at(-1).text,
      results: input
        .slice(input.findLastIndex(({ type }) => type !== 'function_call_output') + 1)
        .map(({ output }) => output),
    }),
    other: undefined,
    *frames(body, { text, calls, stop }) {
      const output = [];
      const id = newId('rs');
      const added = (item) => frame({ type: 'response.output_item.added', output_index: output.length, item });
      const done = (item) => {
        reasoningOf.set(item.id, id);
        return frame({ type: 'response.output_item.done', output_index: output.push(item) - 1, item });
      };
      yield frame({ type: 'response.created', response: { status: 'in_progress', output: [] } });
      const encrypted = body.include?.includes('reasoning.encrypted_content') && { encrypted_content: `sealed ${id}` };
      yield added({ type: 'reasoning', id, summary: [] });
      yield done({ type: 'reasoning', id, summary: [], ...encrypted });
      if (text) {
        const message = { type: 'message', id: newId('msg'), role: 'assistant', content: [] };
        yield added(message);
        for (const delta of pieces(text)) yield frame({ type: 'response.output_text.delta', delta });
        yield done({ ...message, status: 'completed', content: [{ type: 'output_text', text, annotations: [] }] });
      }
      yield AFTER_TEXT;
      for (const call of calls) {
        const item = { type: 'function_call', id: newId('fc'), call_id: call.id ?? newId('call'), name: call.name };
        yield added({ ...item, arguments: '' });
        yield frame({ type: 'response.function_call_arguments.delta', delta: argumentsOf(call) });
        yield done({ ...item, arguments: argumentsOf(call) });
      }
      const status = stop ? 'incomplete' : 'completed';
      const usage = { input_tokens: 100, output_tokens: pieces(text).length + 5 };
      const incomplete_details = stop ? { reason: stop } : null;
      yield frame({ type: `response.${status}`, response: { status, incomplete_details, output, usage } });
    },
  };
}

function checkInput(input, reasoningOf): void {
  const seen = new Set();
  const unanswered = new Set();
  for (const [index, item] of input.entries()) {
    if (item.type === 'reasoning') {
      rule(item.encrypted_content, `Item with id '${item.id}' not found. Items are not persisted when store is false`);
      rule(item.encrypted_content === `sealed ${item.id}`, 'The encrypted content could not be verified.');
      rule(input[index + 1]?.id, "An item of type 'reasoning' was provided without its required following item");
    } else if (item.id) {
      rule(seen.has(reasoningOf.get(item.id)), `Item '${item.id}' was provided without its required 'reasoning' item`);
    }
    seen.add(item.id);
    if (item.type === 'function_call') {
      rule(/^[a-zA-Z0-9_-]{1,64}$/.test(item.name) && typeof item.arguments === 'string', 'Invalid function call');
      unanswered.add(item.call_id);
    }
    if (item.type === 'function_call_output') rule(unanswered.delete(item.call_id), 'No tool call found for output');
    const types = item.role === 'user' ? ['input_text', 'input_image'] : ['output_text', 'refusal'];
    for (const { type } of Array.isArray(item.content) ? item.content : []) rule(types.includes(type), 'Invalid part');
  }
  rule(unanswered.size === 0, 'No tool output found for function call');
}
