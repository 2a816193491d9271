import { afterAll, beforeAll, expect, it } from 'vitest';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { startGemini, startOllama, startOpenAi } from '../../support/stand-ins/openai.js';

let standIns;
beforeAll(async () => {
  const [anthropic, openai, gemini, ollama] = await Promise.all(
    [startAnthropic, startOpenAi, startGemini, startOllama].map((start) => start()),
  );
  standIns = { anthropic, openai, gemini, ollama };
});
afterAll(() => Promise.all(Object.values(standIns).map((standIn) => standIn.close())));

async function post(name, path, body) {
  const { url, apiKey } = standIns[name];
  const headers = { authorization: `Bearer ${apiKey}`, 'anthropic-version': '2026-10-21' };
  const response = await fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) });
  return `${response.status} ${await response.text()}`;
}

const hi = { role: 'user', content: 'Hi' };
const user = (...content) => ({ role: 'user', content });
const assistant = (...content) => ({ role: 'assistant', content });
const text = (words, more = {}) => ({ type: 'text', text: words, ...more });
const use = { type: 'tool_use', id: 't1', name: 'a', input: {} };
const result = { type: 'tool_result', tool_use_id: 't1', content: 'x' };
const tools = (schema, name = 'a') => ({ tools: [{ name, input_schema: { type: 'object', ...schema } }] });
const format = (schema) => ({ output_config: { format: { type: 'json_schema', schema } } });
const mark = { cache_control: { type: 'ephemeral' } };
const claude = (more) =>
  post('anthropic', '/v1/messages', { model: 'claude-x', max_tokens: 9, messages: [hi], ...tools({}), ...more });

it('the Anthropic stand-in answers a valid request', async () => {
  expect(await claude({ messages: [hi, assistant(use), user(result, text('x'))] })).toMatch(/^200 /);
});

it.each([
  ['temperature', { temperature: 1 }],
  ['top_p', { top_p: 1 }],
  ['top_k', { top_k: 1 }],
  ['max_tokens', { max_tokens: undefined }],
  ['forced', { tool_choice: { type: 'any' } }],
  ['thinking.type', { thinking: { type: 'enabled', budget_tokens: 1024 } }],
  ['thinking.type', { thinking: { type: 'disabled' } }],
  ['prefill', { messages: [hi, assistant(text('So'))] }],
  ['first message', { messages: [assistant(text('So')), hi] }],
  ['non-whitespace', { messages: [user(text('\n'))] }],
  ['non-empty content', { messages: [user()] }],
  ['surrogate', { messages: [user(text('\ud83d'))] }],
  ['document', { messages: [hi, assistant({ type: 'document' }), hi] }],
  ['citations', { messages: [user(text('x', { citations: [{}] }))] }],
  ['must come first', { messages: [hi, assistant(use), user(text('x'), result)] }],
  ['without a tool_result', { messages: [hi, assistant(use, { ...use, id: 't2' }), user(result)] }],
  ['unexpected tool_use_id', { messages: [user(result)] }],
  ['different conversation', { messages: [hi, assistant({ type: 'thinking', thinking: '', signature: 'x' }), hi] }],
  ['name', tools({}, 'a.b')],
  ['name', tools({}, 'a'.repeat(65))],
  ['anyOf at the top', tools({ anyOf: [{}] })],
  ["be 'object'", tools({ type: 'array' })],
  ['Property keys', tools({ properties: { $top: {} } })],
  ['nullable', tools({ properties: { a: { nullable: true } } })],
  ['2020-12', tools({ properties: { a: { items: [{}] } } })],
  ['additionalProperties', format({ type: 'object' })],
  ['minimum', format({ type: 'number', minimum: 1 })],
  ['minItems', format({ type: 'array', minItems: 2 })],
  ['beside type', format({ type: 'string', anyOf: [{}] })],
  ['recursive', format({ $ref: '#/$defs/a', $defs: { a: { items: { $ref: '#/$defs/a' } } } })],
  ['maximum of 4', { system: Array(5).fill(text('x', mark)) }],
])('the Anthropic stand-in refuses: %s', async (complaint, change) => {
  const answer = await claude(change);
  expect(answer).toMatch(/^400 /);
  expect(answer).toContain(complaint);
});

const fn = (parameters, name = 'a') => ({ tools: [{ type: 'function', function: { name, parameters } }] });
const taking = (a) => fn({ type: 'object', properties: { a } });
const called = { role: 'assistant', tool_calls: [{ id: '1', function: { name: 'a', arguments: '{}' } }] };

it.each([
  ['openai', 'max_completion_tokens', { max_tokens: 9 }],
  ['openai', 'temperature', { temperature: 1 }],
  ['openai', 'reasoning_effort', taking({})],
  ['openai', "needs a 'tool' message", { messages: [hi, called, hi] }],
  ['gemini', 'thought_signature', { messages: [hi, called, { role: 'tool', tool_call_id: '1', content: 'x' }] }],
  ['gemini', 'store', { store: false }],
  ['gemini', 'const', taking({ const: 1 })],
  ['gemini', 'must start with', fn(undefined, '1a')],
  ['ollama', '$ref', taking({ $ref: '#/$defs/a' })],
  ['ollama', 'tool_choice', { tool_choice: 'auto' }],
])('the %s stand-in refuses: %s', async (name, complaint, change) => {
  const answer = await post(name, '/chat/completions', { model: 'gpt-5.6', messages: [hi], ...change });
  expect(answer).toMatch(/^400 /);
  expect(answer).toContain(complaint);
});
