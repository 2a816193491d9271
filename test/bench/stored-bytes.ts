import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BSON, MongoClient } from 'mongodb';
import { pino } from 'pino';
import { createFoyer, defineTool } from '../../server/index.js';
import { startEmbedded } from '../../server/platform/database/embedded.js';
import { connect } from '../../widget/client/index.js';
import { startAnthropic } from '../support/stand-ins/anthropic.js';
import { AGENTS, ANSWER_TOKENS, lookUp, MODEL, mean, TOOL } from './turns/scenario.js';

// npx tsx test/bench/stored-bytes.ts: what a turn adds to the archive, and how much of that is its prompts.

const TURNS = 20;
const dataDir = await mkdtemp(join(tmpdir(), 'foyer-bench-'));
const mongo = await startEmbedded({ dataDir, log: pino({ level: 'warn' }), onProgress: console.log });
const mongoUri = Object.assign(new URL(mongo.uri), { pathname: '/bench' }).href;
let asked = 0;
const model = await startAnthropic(({ structured, tools, results }) => {
  if (structured) return { json: { mode: 'parallel', agents: [{ name: 'orders', task: '' }], skill: '', reply: '' } };
  if (tools.length === 0) return `The customer has asked about ${asked} orders, and each has shipped.`;
  if (results.length === 0) return { calls: [{ name: TOOL.name, arguments: { order: `A-${asked}` } }] };
  return Array.from({ length: ANSWER_TOKENS }, (_, index) => `t${index + asked}`).join(' ');
});
const tools = [defineTool({ ...TOOL, risk: 'read', run: lookUp })];
const foyer = await createFoyer({ mongoUri, secret: 's'.repeat(32), localModel: 'none', tools, logLevel: 'error' });
const client = new MongoClient(mongoUri);
try {
  const { url } = await foyer.listen({ port: 0, host: '127.0.0.1' });
  await foyer.tenants.put('shop', {
    agents: Object.fromEntries(
      Object.entries(AGENTS).map(([name, description]) => [name, { description, tools: [TOOL.name] }]),
    ),
    defaults: { llm: { model: `anthropic/${MODEL}` } },
    providers: { anthropic: { api_key: model.provider.apiKey, base_url: model.provider.baseUrl } },
    limits: { messages_per_minute_per_user: 1000 },
  });
  const chat = await connect({ url, tenant: 'shop' });
  const whole: number[] = [];
  while (asked++ < TURNS) {
    await chat.send(`Where is my order A-${asked}?`);
    await chat.idle();
    const { steps } = await foyer.tenant('shop').conversations.timeline(chat.conversationId, chat.messages.at(-1).id);
    whole.push(Buffer.byteLength(JSON.stringify(steps.flatMap(({ prompt }) => prompt ?? []))));
  }
  chat.close();
  await foyer.close();
  const messages = await client.db().collection('messages').find().sort({ position: 1 }).toArray();
  const turns = whole.map((bytes, index) => ({
    'archived, in all':
      BSON.calculateObjectSize(messages[2 * index]) + BSON.calculateObjectSize(messages[2 * index + 1]),
    'of that, prompts': Buffer.byteLength(JSON.stringify(JSON.parse(messages[2 * index + 1].turn).prompts)),
    'prompts, were each kept whole': bytes,
  }));
  const meanOf = (some) =>
    Object.fromEntries(Object.keys(some[0]).map((key) => [key, Math.round(mean(some.map((turn) => turn[key])))]));
  console.table({
    'turn 1': turns[0],
    'turns 2 to 10': meanOf(turns.slice(1, 10)),
    'turns 11 to 20': meanOf(turns.slice(10)),
  });
} finally {
  await Promise.all([foyer.close(), client.close(), model.close()]);
  await mongo.stop();
  await rm(dataDir, { recursive: true, force: true });
}
