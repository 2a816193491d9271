import { BASIC_KEYWORDS, onlyKeys, rule, schemasIn } from './rules.js';
import { AFTER_TEXT, argumentsOf, pieces } from './stand-in.js';

const line = (value) => `${JSON.stringify(value)}\n`;
const chunk = (message, more = {}) =>
  line({ message: { role: 'assistant', content: '', ...message }, done: false, ...more });

/** Ollama's /api/chat. It counts four characters as a token. What Ollama would drop in silence is refused here. */
export const ollamaChat = {
  type: 'application/x-ndjson',
  error: (_status, error) => ({ error }),
  overloaded: line({ error: 'model runner has unexpectedly stopped' }),
  check({ body }) {
    onlyKeys(body, 'model messages stream tools format think truncate shift options'.split(' '), '');
    onlyKeys(body.options, ['num_ctx', 'num_predict', 'temperature'], 'options.');
    rule(body.truncate === false && body.shift === false, 'Messages would be dropped in silence');
    for (const { function: tool } of body.tools ?? []) {
      for (const part of schemasIn(tool.parameters)) onlyKeys(part, BASIC_KEYWORDS, 'parameters: ');
    }
    for (const message of body.messages) {
      onlyKeys(message, 'role content thinking images tool_calls tool_name tool_call_id'.split(' '), 'messages: ');
      rule(typeof message.content === 'string', 'cannot unmarshal into Go struct field content of type string');
      rule(message.role !== 'tool' || message.tool_name, 'A result does not say which tool it is from');
      for (const image of message.images ?? []) rule(/^[\w+/=]+$/.test(image), 'illegal base64 data');
      for (const call of message.tool_calls ?? []) rule(call.function.arguments.constructor === Object, 'Not a map');
    }
    const chars = body.messages.reduce((sum, { content }) => sum + content.length, 0);
    rule(chars / 4 < body.options.num_ctx, 'the input length exceeds the context length');
  },
  summary: ({ messages, tools = [], format }) => ({
    structured: Boolean(format),
    system: messages.find(({ role }) => role === 'system')?.content ?? '',
    tools: tools.map((tool) => tool.function.name),
    said: messages.findLast(({ role }) => role === 'user').content,
    results: messages.slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1).map(({ content }) => content),
  }),
  other: undefined,
  *frames(_body, { text, calls, stop = 'stop', usage }) {
    for (const thinking of pieces('Let me see.')) yield chunk({ thinking });
    for (const content of pieces(text)) yield chunk({ content });
    yield AFTER_TEXT;
    for (const [index, call] of calls.entries()) {
      const frame = chunk({ tool_calls: [{ id: call.id, function: { index, name: call.name, arguments: 'INPUT' } }] });
      // Spliced in as text, so that numbers keep their digits. What is no object can only be sent as a string.
      const json = argumentsOf(call);
      yield frame.replace('"INPUT"', () => (json.endsWith('}') ? json : JSON.stringify(json)));
    }
    const counts = usage ?? { prompt_eval_count: 100, eval_count: pieces(text).length + 5 };
    yield chunk({}, { done: true, done_reason: stop, ...counts });
  },
};
