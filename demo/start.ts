import { resolve } from 'node:path';
import { startDemo } from './demo.js';

function portFrom(text: string | undefined): number | undefined {
  if (!text) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= 65_531) return Number(text);
  throw new Error(`DEMO_PORT is "${text}". It must be a number up to 65531, or 0 for any free ports.`);
}

async function run(): Promise<void> {
  const dataDir = resolve(process.env.DEMO_DATA_DIR || '.foyer/demo');
  console.log('Starting the Foyer demo');
  const demo = await startDemo({
    dataDir,
    port: portFrom(process.env.DEMO_PORT),
    say: (line) => console.log(`  ${line}`),
  });

  // Ctrl-C can arrive twice, from the terminal and from npm, so the handlers stay in place.
  const stopped = new Promise((stop) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
  });
  const model = demo.offlineModel
    ? `${demo.model}, which matches meanings and is not a language model.\n          For real answers, set ANTHROPIC_API_KEY and start again.`
    : demo.model;
  console.log(`
  Model   ${model}
  Data    ${dataDir}
  Foyer   ${demo.foyerUrl}
  Console ${demo.consoleLink}

Open the shop at ${demo.shopUrl} (Ctrl-C stops it)`);

  await stopped;
  console.log('\nStopping');
  await demo.close();
}

try {
  await run();
} catch (error) {
  console.error(`\nThe demo stopped: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
