import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveCommands } from './child.js';
import { ANSWER_TOKENS, now, TOOL } from './scenario.js';

// A stand-in for the Anthropic API that does as little work as it can. Under /<delay>/<gap>, a reply begins after
// <delay> ms and its tokens come <gap> ms apart. Each token is the time at which it was sent.

let calls = 0;
const labels = new Map<string, string>();
const keyOf = (text: string) => text.replace(/&\w+;|\W/g, '');

/** The agent that the last message is labelled with. */
function agentFor(messages) {
  const { content } = messages.at(-1);
  return labels.get(keyOf(typeof content === 'string' ? content : content.at(-1).text)) ?? 'orders';
}

function replyTo({ tools = [], messages, output_config, output_format, system }) {
  const used = (name: string) =>
    messages.some(
      ({ content }) =>
        Array.isArray(content) && content.some((block) => block.type === 'tool_use' && block.name === name),
    );
  const has = (name: string) => tools.some((tool) => tool.name === name);
  const schema =
    (output_config?.format ?? output_format)?.schema ?? tools.find(({ name }) => name === 'json')?.input_schema;
  if (schema) {
    const route = schema.properties.mode
      ? { mode: 'parallel', agents: [{ name: agentFor(messages), task: 'Find it' }], skill: '', reply: '' }
      : { agent: 'orders' };
    return has('json') ? { tool: 'json', input: route } : { text: JSON.stringify(route) };
  }
  if (has('transfer_to_orders'))
    return used('transfer_to_orders') ? { text: '.' } : { tool: 'transfer_to_orders', input: {} };
  if (has(TOOL.name) && !used(TOOL.name)) return { tool: TOOL.name, input: { order: 'A-1042' } };
  return /running summary/.test(JSON.stringify(system ?? ''))
    ? { text: 'They asked about order A-1042.' }
    : { tokens: ANSWER_TOKENS };
}

const server = createServer(async (request, response) => {
  const [delay, gap] = (request.url ?? '').split('/').slice(1, 3).map(Number);
  const body = await json(request).catch(() => undefined);
  if (!body) return;
  const { tool, input, text, tokens } = replyTo(body);
  const id = ++calls;
  if (delay) await sleep(delay);
  const block = tool ? { type: 'tool_use', id: `toolu_${id}`, name: tool, input } : { type: 'text', text };
  const message = {
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    model: body.model,
    stop_sequence: null,
    usage: { input_tokens: 500, output_tokens: tokens ?? 20 },
  };
  const stop_reason = tool ? 'tool_use' : 'end_turn';
  if (!body.stream) {
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ ...message, content: [block], stop_reason }));
    return;
  }
  response.setHeader('content-type', 'text/event-stream');
  const send = (type: string, data = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const delta = (piece: object) => send('content_block_delta', { index: 0, delta: piece });
  send('message_start', { message: { ...message, content: [], stop_reason: null } });
  send('content_block_start', { index: 0, content_block: tool ? { ...block, input: {} } : { type: 'text', text: '' } });
  if (tool) delta({ type: 'input_json_delta', partial_json: JSON.stringify(input) });
  if (text) delta({ type: 'text_delta', text });
  const began = now();
  for (let count = 0; count < (tokens ?? 0) && !response.destroyed; count++) {
    if (gap) await sleep(began + count * gap - now());
    delta({ type: 'text_delta', text: `t${Math.round(now()) % 1e6} ` });
  }
  send('content_block_stop', { index: 0 });
  send('message_delta', { delta: { stop_reason, stop_sequence: null }, usage: message.usage });
  send('message_stop');
  response.end();
});

server.keepAliveTimeout = 60_000;
server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }, () =>
  serveCommands(
    { url: `http://127.0.0.1:${server.address().port}` },
    {
      label: ({ messages }) => {
        for (const { text, agent } of messages) labels.set(keyOf(text), agent);
      },
    },
  ),
);
