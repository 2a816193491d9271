import { createHash, randomUUID } from 'node:crypto';
import { ollamaChat } from './ollama.js';
import { responses } from './responses.js';
import { BASIC_KEYWORDS, checkObjectRoot, checkStrictFormat, onlyKeys, rule, schemasIn } from './rules.js';
import { AFTER_TEXT, argumentsOf, pieces, type Script, startStandIn } from './stand-in.js';

const COMMON = 'model messages stream stream_options tools response_format temperature reasoning_effort'.split(' ');

/** It has the Responses API too. In chat completions, calls come as fragments keyed by index, interleaved. */
export function startOpenAi(script?: Script) {
  return start(script, {
    paths: { '/v1/responses': responses() },
    check(body) {
      onlyKeys(body, [...COMMON, 'max_tokens', 'max_completion_tokens', 'tool_choice', 'store'], '');
      const reasons = !body.model.startsWith('gpt-4');
      rule(!reasons || !('max_tokens' in body), "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'");
      rule(!reasons || !('temperature' in body), "Unsupported parameter: 'temperature'");
      rule(reasons || !('reasoning_effort' in body), 'Unrecognized request argument: reasoning_effort');
      const isAstra = body.model.includes('astra');
      rule(
        !isAstra || body.reasoning_effort !== 'none',
        "Unsupported value: 'reasoning_effort' does not support 'none'",
      );
      rule(
        !body.tools || !/gpt-(5\.[4-9]|6)/.test(body.model) || body.reasoning_effort === 'none',
        `Function tools with reasoning_effort are not supported for ${body.model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
      );
      for (const { function: tool } of body.tools ?? []) {
        for (const part of schemasIn(tool.parameters)) rule(part.type !== 'array' || part.items, 'array missing items');
      }
      checkStrictFormat(body.response_format?.json_schema);
    },
    deltas(calls) {
      const opening = calls.map(({ id, name }, index) => ({
        index,
        id,
        type: 'function',
        function: { name, arguments: '' },
      }));
      const half = (from, to?) =>
        calls.map(({ json }, index) => ({ index, function: { arguments: json.slice(from, to) } }));
      return [...opening, ...half(0, 2), ...half(2)];
    },
  });
}

/** Calls have no index, the signature comes in a delta of its own, the stream ends in `stop`, and errors are arrays. */
export function startGemini(script?: Script) {
  const sign = (id) => createHash('sha256').update(id).digest('base64');
  const issued = new Set();
  return start(script, {
    base: '/v1beta/openai',
    callsStop: 'stop',
    error: (code, message) => [{ error: { code, message, status: 'INVALID_ARGUMENT' } }],
    check(body) {
      onlyKeys(body, [...COMMON, 'max_tokens', 'tool_choice'], '');
      for (const { function: tool } of body.tools ?? []) {
        rule(/^[a-zA-Z_]/.test(tool.name), 'Invalid function name: must start with a letter or an underscore');
        rule(!tool.parameters || Object.keys(tool.parameters.properties).length, 'properties: should be non-empty');
        for (const part of schemasIn(tool.parameters)) {
          onlyKeys(part, BASIC_KEYWORDS, 'parameters: ');
          rule(!Array.isArray(part.type) && part.type !== 'null', 'parameters: type must be one value');
          rule(!part.anyOf || !part.type, 'parameters: anyOf must stand alone');
          rule(!part.enum?.some((value) => typeof value !== 'string'), 'parameters: enum takes only strings');
          rule(!part.required?.some((key) => !part.properties?.[key]), 'parameters: required property is not defined');
        }
      }
      for (const [first] of body.messages.flatMap(({ tool_calls }) => (tool_calls ? [tool_calls] : []))) {
        const expected = issued.has(first.id) ? sign(first.id) : 'skip_thought_signature_validator';
        rule(first.extra_content?.google?.thought_signature === expected, 'Function call lacks its thought_signature');
      }
    },
    deltas: (calls) =>
      calls.flatMap(({ id, name, json }, index) => {
        const call = { id, type: 'function', function: { name, arguments: json } };
        if (index > 0) return [call];
        issued.add(id);
        return [call, { extra_content: { google: { thought_signature: sign(id) } } }];
      }),
  });
}

/** It has its own API too. In chat completions, calls come whole, all with index 0. What Ollama would drop in silence is refused here. */
export function startOllama(script?: Script) {
  return start(script, {
    keyless: true,
    paths: { '/api/chat': ollamaChat },
    check(body) {
      onlyKeys(body, [...COMMON, 'max_tokens'], '');
      for (const { function: tool } of body.tools ?? []) {
        for (const part of schemasIn(tool.parameters)) onlyKeys(part, BASIC_KEYWORDS, 'parameters: ');
      }
    },
    deltas: (calls) =>
      calls.map(({ id, name, json }) => ({ index: 0, id, type: 'function', function: { name, arguments: json } })),
  });
}

function start(script, quirks) {
  const { base = '/v1', callsStop = 'tool_calls' } = quirks;
  const error = quirks.error ?? ((_status, message) => ({ error: { message, type: 'invalid_request_error' } }));
  const frame = (value) => `data: ${JSON.stringify(value)}\n\n`;
  const chunk = (delta, finish_reason = null) => frame({ choices: [{ index: 0, delta, finish_reason }] });
  const dialect = {
    base,
    error,
    keyless: quirks.keyless,
    paths: quirks.paths,
    overloaded: frame(error(503, 'Overloaded')),
    check({ path, body }) {
      if (path === `${base}/embeddings`) return checkEmbeddings(body);
      rule(path === `${base}/chat/completions`, `No such path: ${path}`);
      checkChat(body);
      quirks.check(body);
    },
    summary({ messages = [], tools = [], response_format }) {
      const said = messages.findLast(({ role }) => role === 'user')?.content;
      return {
        structured: Boolean(response_format),
        system: messages.find(({ role }) => role === 'system')?.content ?? '',
        tools: tools.map((tool) => tool.function.name),
        said: Array.isArray(said) ? said.at(-1).text : said,
        results: messages.slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1).map((m) => m.content),
      };
    },
    /** A text's vector is `[length, 1]`. They come in reverse order, as `index` allows. */
    other: ({ body }) =>
      body.input && { data: body.input.map((text, index) => ({ index, embedding: [text.length, 1] })).reverse() },
    *frames(body, reply) {
      yield chunk({ role: 'assistant', content: '' });
      for (const delta of reply.before ?? []) yield chunk(delta);
      for (const content of pieces(reply.text)) yield chunk({ content });
      yield AFTER_TEXT;
      const calls = reply.calls.map((call) => ({
        id: call.id ?? `call_${randomUUID().slice(-12)}`,
        name: call.name,
        json: argumentsOf(call),
      }));
      for (const delta of reply.deltas ?? quirks.deltas(calls)) yield chunk({ tool_calls: [delta] });
      yield chunk({}, reply.stop ?? (calls.length > 0 || reply.deltas ? callsStop : 'stop'));
      const usage = reply.usage ?? { prompt_tokens: 100, completion_tokens: pieces(reply.text).length + 5 };
      if (body.stream_options?.include_usage) yield frame({ choices: [], usage });
      yield 'data: [DONE]\n\n';
    },
  };
  return startStandIn(dialect, script);
}

function checkChat(body): void {
  rule(body.tools?.length !== 0, 'tools: empty array');
  const names = (body.tools ?? []).map((tool) => tool.function.name);
  rule(new Set(names).size === names.length, 'tools: duplicate function name');
  for (const { function: tool } of body.tools ?? []) {
    rule(/^[a-zA-Z0-9_-]{1,64}$/.test(tool.name), 'function.name: does not match pattern');
    if (tool.parameters) checkObjectRoot(tool.parameters, 'function.parameters');
  }
  let unanswered = [];
  for (const message of body.messages) {
    if (message.role === 'tool') {
      rule(unanswered.includes(message.tool_call_id), "A 'tool' message must answer a preceding call");
      unanswered = unanswered.filter((id) => id !== message.tool_call_id);
      continue;
    }
    rule(unanswered.length === 0, "Each call needs a 'tool' message");
    rule(message.tool_calls?.length || String(message.content ?? '').trim(), 'A message must have content');
    unanswered = (message.tool_calls ?? []).map(({ id }) => id);
    rule(new Set(unanswered).size === unanswered.length, 'Duplicate tool call id');
    for (const call of message.tool_calls ?? []) {
      rule(call.id && call.id.length <= 40, 'tool_calls.id: must be 1 to 40 characters');
      rule(/^[a-zA-Z0-9_-]{1,64}$/.test(call.function.name), 'tool_calls.function.name: does not match pattern');
      JSON.parse(call.function.arguments);
    }
  }
  rule(unanswered.length === 0, "Each call needs a 'tool' message");
}

function checkEmbeddings({ input, encoding_format }): void {
  rule(encoding_format === 'float', 'encoding_format: send "float"');
  rule(input.length > 0 && input.length <= 100, 'input: 1 to 100 texts');
  rule(!input.some((text) => typeof text !== 'string' || text === ''), 'input: must be non-empty strings');
}
