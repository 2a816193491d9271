import { randomUUID } from 'node:crypto';
import { blocksOf, checkAnthropic, Prefix } from './anthropic-rules.js';
import { AFTER_TEXT, argumentsOf, pieces, type Script, startStandIn } from './stand-in.js';

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

/**
 * A strict Messages API. Every reply opens with a thinking block signed over its prefix, and one with calls also has
 * an empty and a redacted one, so a client that drops, reorders or outdates them gets a 400.
 */
export function startAnthropic(script?: Script) {
  const paused = new Set<string>();
  const error = (status, message) => ({ type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } });
  return startStandIn(
    {
      base: '',
      check: (seen) => checkAnthropic(seen, paused),
      summary,
      error,
      overloaded: frame(error(529, 'Overloaded')),
      frames: (body, reply) => frames(body, reply, paused),
    },
    script,
  );
}

function summary(body) {
  const user = body.messages.filter(({ role }) => role === 'user').flatMap(({ content }) => blocksOf(content));
  return {
    structured: Boolean(body.output_config?.format),
    system: blocksOf(body.system)
      .map(({ text }) => text)
      .join('\n'),
    tools: (body.tools ?? []).map(({ name }) => name),
    said: user.findLast(({ type }) => type === 'text')?.text ?? '',
    results: blocksOf(body.messages.at(-1).content).flatMap((block) =>
      block.type === 'tool_result' ? [block.content] : [],
    ),
  };
}

function* frames(body, reply, paused) {
  const prefix = new Prefix(body);
  for (const { role, content } of body.messages) for (const block of blocksOf(content)) prefix.add(role, block);
  let index = 0;
  function* block(start, deltas, whole) {
    yield frame({ type: 'content_block_start', index, content_block: start });
    for (const delta of deltas) yield frame({ type: 'content_block_delta', index, delta });
    yield frame({ type: 'content_block_stop', index: index++ });
    if (whole) prefix.add('assistant', whole);
  }
  function* think(thinking) {
    const signature = prefix.sign(thinking);
    const deltas = pieces(thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece }));
    const start = { type: 'thinking', thinking: '', signature: '' };
    yield* block(start, [...deltas, { type: 'signature_delta', signature }], { ...start, thinking, signature });
  }

  const usage = { input_tokens: 10, cache_creation_input_tokens: 20, cache_read_input_tokens: 70, output_tokens: 1 };
  const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: body.model, content: [] };
  yield frame({ type: 'message_start', message: { ...message, stop_reason: null, usage } });
  yield frame({ type: 'ping' });
  yield* think('Let me see.');
  const { text, calls } = reply;
  if (text) {
    const deltas = pieces(text).map((piece) => ({ type: 'text_delta', text: piece }));
    yield* block({ type: 'text', text: '' }, deltas, text.trim() && { type: 'text', text });
  }
  yield AFTER_TEXT;
  if (calls.length > 0) {
    const redacted = { type: 'redacted_thinking', data: prefix.sign() };
    yield* block(redacted, [], redacted);
    yield* think('');
  }
  for (const call of calls) {
    const json = argumentsOf(call);
    const start = { type: 'tool_use', id: call.id ?? `toolu_${randomUUID().slice(-12)}`, name: call.name, input: {} };
    const fragments = json === '{}' ? [''] : (json.match(/.{1,7}/gsu) ?? []);
    yield* block(
      start,
      fragments.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    );
  }
  const stop_reason = reply.stop ?? (calls.length > 0 ? 'tool_use' : 'end_turn');
  if (stop_reason === 'pause_turn') paused.add(prefix.sign());
  const output_tokens = pieces(text).length + 5;
  yield frame({ type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: { output_tokens } });
  yield frame({ type: 'message_stop' });
}

function frame(event): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}
