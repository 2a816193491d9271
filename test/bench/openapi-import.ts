// npm run bench:openapi -- path/to/openapi.json
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { pino } from 'pino';
import { createOutbound } from '../../server/platform/outbound/outbound.js';
import { createAdapter } from '../../server/tools/openapi/adapter.js';

const [path] = process.argv.slice(2);
if (!path) {
  console.error('Give the path of an OpenAPI document: npm run bench:openapi -- api.github.com.json');
  process.exit(2);
}

const file = await readFile(path);
const server = createServer((_, response) => response.setHeader('content-length', file.length).end(file));
await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
const outbound = createOutbound({ allowHosts: ['127.0.0.1'] });
const adapter = createAdapter({ outbound, log: pino({ level: 'silent' }) });
const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;

const stalls = monitorEventLoopDelay({ resolution: 5 });
stalls.enable();
const started = performance.now();
const cpu = process.cpuUsage();
const url = `http://127.0.0.1:${server.address().port}/document`;
const result = await adapter.discover({ url, signal: new AbortController().signal }).catch((error) => error);
const seconds = (performance.now() - started) / 1000;
const { user, system } = process.cpuUsage(cpu);
// The last stall is recorded only when the loop next turns.
await new Promise((next) => setTimeout(next, 20));

const report = {
  document: megabytes(file.length),
  time: `${seconds.toFixed(2)} s`,
  'CPU time': `${((user + system) / 1e6).toFixed(2)} s`,
  'peak memory': megabytes(process.resourceUsage().maxRSS * 1024),
  'longest stall': `${Math.round(stalls.max / 1e6)} ms`,
};
if (result instanceof Error) report.refused = result.message;
else {
  report.tools = result.contract.tools.length;
  report.contract = megabytes(JSON.stringify(result.contract).length);
  for (const { severity, code } of result.findings)
    report[`${severity} ${code}`] = (report[`${severity} ${code}`] ?? 0) + 1;
}
for (const [name, value] of Object.entries(report)) console.log(`${name.padEnd(28)} ${value}`);

await adapter.close();
await outbound.close();
server.close();
