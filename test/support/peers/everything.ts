import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';

const entry = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');
const preload = new URL('./on-loopback.mjs', import.meta.url).href;

/** The MCP project's reference server. It has a tool that prints its environment, so it gets none. */
export async function startEverything(transport: 'streamableHttp' | 'sse') {
  let child;
  let port = 0;
  async function start() {
    const env = { PORT: String(port) };
    child = fork(entry, [transport], { env, execArgv: ['--import', preload], stdio: 'ignore' });
    [port] = await once(child, 'message');
  }
  async function close() {
    if (child.kill('SIGKILL')) await once(child, 'exit');
  }
  await start();
  return {
    url: `http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}`,
    close,
    restart: () => close().then(start),
  };
}
