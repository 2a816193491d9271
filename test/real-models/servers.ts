import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

/** Small, so that a few long messages fill it. */
export const CONTEXT_TOKENS = 2048;
const run = promisify(execFile);
const template = (kind) => join(import.meta.dirname, `chatml.${kind}`);

export async function startLlamaServer(program, { model, threads, chatml, out }) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const args = ['--model', model, '--host', '127.0.0.1', '--port', port, '--offline', '--jinja', '--parallel', 1];
  args.push('--ctx-size', CONTEXT_TOKENS, '--threads', threads);
  if (chatml) args.push('--chat-template-file', template('jinja'));
  const stop = await serve(program, args.map(String), { ready: `${url}/health`, log: join(out, 'llama.log') });
  const { build_info } = await (await fetch(`${url}/props`)).json();
  return { name: 'llama', version: build_info, url, model: 'llama/small', provider: { baseUrl: url }, stop };
}

/** Ollama gets a home of its own under `scratch`, and its cloud is turned off. */
export async function startOllama(program, { model, threads, chatml, out, scratch }) {
  const home = join(scratch, 'ollama');
  await mkdir(home);
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = { PATH: process.env.PATH, HOME: home, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: '1' };
  const stop = await serve(program, ['serve'], { env, ready: url, log: join(out, 'ollama.log') });
  try {
    const lines = [`FROM "${model}"`, `PARAMETER num_thread ${threads}`];
    if (chatml) lines.push(`TEMPLATE """${await readFile(template('gotmpl'), 'utf8')}"""`);
    await writeFile(join(home, 'Modelfile'), lines.join('\n'));
    await run(program, ['create', 'small', '--file', join(home, 'Modelfile')], { env, maxBuffer: 2 ** 26 });
    const { version } = await (await fetch(`${url}/api/version`)).json();
    const provider = { baseUrl: url, contextTokens: CONTEXT_TOKENS };
    return { name: 'ollama', version, url, model: 'ollama/small', provider, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function serve(program, args, { env = { PATH: process.env.PATH }, ready, log }) {
  const output = openSync(log, 'w');
  const child = spawn(program, args, { env, stdio: ['ignore', output, output] });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  process.once('exit', () => child.kill());
  while (!(await fetch(ready).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`${program} stopped. See ${log}.`);
    await sleep(250);
  }
  return async () => {
    child.kill();
    await exited;
  };
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
