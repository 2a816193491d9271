import { appendFileSync } from 'node:fs';
import { createFoyer, defineTool } from 'foyer-chat';
import { scriptedModel } from 'foyer-chat/testing';

// A Foyer in a process of its own, for tests that kill or freeze it. Its tool notes each run in a file, and never returns.

const { mongoUri, secret, ledger, allowHosts } = JSON.parse(process.argv[2] ?? '{}');
const pay = defineTool({
  name: 'pay',
  description: 'Pay',
  input_schema: { type: 'object', properties: { amount: { type: 'number' } } },
  run: (args) => {
    appendFileSync(ledger, `${JSON.stringify(args)}\n`);
    process.send?.('paying');
    return new Promise((resolve) => process.once('message', resolve));
  },
});
const scripted = scriptedModel(({ messages }) =>
  messages.at(-1)?.role === 'tool' ? 'from the old process' : { calls: [{ name: 'pay', arguments: { amount: 10 } }] },
);
const foyer = await createFoyer({
  mongoUri,
  secret,
  allowHosts,
  tools: [pay],
  providers: { scripted },
  leaseSeconds: 2,
  logLevel: 'silent',
});
process.on('disconnect', () => process.exit());
process.send?.(await foyer.listen({ port: 0, host: '127.0.0.1' }));
