import { subscribe } from 'node:diagnostics_channel';
import { setTimeout as sleep } from 'node:timers/promises';
import { PageCalls } from '../../server/assistant/turns/page-calls.js';
import { Journal } from '../../server/conversations/journal/journal.js';
import { createFoyer } from '../../server/index.js';
import { type Script, scriptedModel } from '../../server/kit/testing/index.js';
import { PAGE_TOOLS } from './page.js';
import { seeded } from './random.js';

// One Foyer of a chaos run, with a stand-in model. A message is a verb and a reference, such as "pay c3-17".

const { place, life, port, seed, sabotage, options } = JSON.parse(process.env.CHAOS_PROCESS ?? '{}');
const random = seeded(seed, `model ${life}`);
let modelFailsUntil = 0;

if (sabotage) {
  // A side effect is handled like a read: nothing marks it as started before it is sent.
  const { step } = Journal.prototype;
  Journal.prototype.step = function (spec, work) {
    return step.call(this, spec.kind === 'effect' ? { ...spec, kind: 'read' } : spec, work);
  };
  // Every page load that asks may run a page tool.
  const { take } = PageCalls.prototype;
  PageCalls.prototype.take = function (caller, request) {
    return take.call(this, caller, request).then(() => ({ granted: true }));
  };
}

// The tool server learns who is calling, so that a fault can hit that very process.
subscribe('undici:request:create', ({ request }) => request.addHeader('x-process', String(place)));

const script: Script = async ({ purpose, messages }, stream) => {
  const [verb, ref] = 'query' in purpose ? purpose.query.split(' ') : [];
  await sleep(random.between(1, 40));
  if (purpose.kind === 'route') {
    const names =
      verb === 'talk' ? ['talker'] : verb === 'both' ? ['bank', 'talker'] : [verb in PAGE_TOOLS ? 'page' : 'bank'];
    const agents = names.map((name) => ({ name, task: purpose.query }));
    return { json: { mode: 'parallel', agents, skill: '', reply: '' } };
  }
  if (purpose.kind === 'agent' && purpose.agent !== 'talker' && verb !== 'talk' && messages.at(-1)?.role !== 'tool') {
    // The amount differs at each asking, so an action that is not the one on the card shows in the ledger.
    return { calls: [{ name: verb === 'both' ? 'pay' : verb, arguments: { ref, amount: random.between(1, 1e6) } }] };
  }
  for (const word of ['This ', 'is ', 'about ', `${ref}.`]) {
    stream.onText?.(word);
    await sleep(random.between(5, 60));
    if (Date.now() < modelFailsUntil && random.chance(0.4)) throw new Error('The model is overloaded.');
  }
  return {};
};

const scripted = scriptedModel(script);
const foyer = await createFoyer({ ...options, providers: { scripted } });
setInterval(() => scripted.requests.splice(0), 1000).unref();
process.on('message', (ms: number) => {
  modelFailsUntil = Date.now() + ms;
});
process.on('SIGTERM', () => foyer.close().then(() => process.exit()));
process.on('disconnect', () => process.exit());
await foyer.listen({ port, host: '127.0.0.1' });
process.send?.('listening');
