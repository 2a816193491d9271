// The longest time for which one awkward document or sitemap, at the size limit, keeps other work waiting.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { ingest } from '../../../server/knowledge/ingest/ingest.js';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { log, withDatabase } from './database.js';

const MB = 2 ** 20;
const filled = (unit, megabytes) => Buffer.alloc(megabytes * MB - ((megabytes * MB) % Buffer.byteLength(unit)), unit);
const lines = (count, line) => Buffer.from(Array.from({ length: count }, (_, at) => line(at)).join(''));
const han = (at) => String.fromCharCode(0x4e00 + (((Math.imul(at, at) ^ Math.imul(at >> 7, 40503)) >>> 3) % 20000));

const DOCUMENTS = {
  'one line': () => filled('a', 49),
  'one line of spaces': () => Buffer.concat([filled(' ', 49), Buffer.from('end')]),
  'one line of Chinese': () => filled('退货', 49),
  'blank lines': () => Buffer.concat([filled('\n', 10), Buffer.from('end')]),
  headings: () => filled('# a\n', 49),
  'a long table': () => Buffer.concat([Buffer.from('| A | B |\n| - | - |\n'), filled('| Tent | 9 |\n', 49)]),
  'random Chinese': () => lines(1_500_000, han),
  'serial numbers': () => lines(600_000, (at) => `${Math.imul(at, 2654435761).toString(36)} `),
};
const SEARCHED = ['random Chinese', 'serial numbers'];
const PAGES = {
  'sitemap.xml': () => lines(50_001, (at) => (at ? `<url><loc>/${at}</loc>${'<a/>'.repeat(240)}</url>` : '<urlset>')),
  'sitemap.txt': () => filled('/a\n', 49),
  'links/': () => lines(300_000, (at) => `<a href="/other/${at}">.</a>`),
  'long.txt': () => filled('Tents ship in two days. ', 49),
};

/** In milliseconds of this process's own processor time, so that other programs count for little. */
async function longestHold(work) {
  const now = () => [performance.now(), Object.values(process.cpuUsage()).reduce((sum, part) => sum + part) / 1000];
  let [longest, last] = [0, now()];
  const tick = () => {
    const next = now();
    longest = Math.max(longest, Math.min(next[0] - last[0], next[1] - last[1]));
    last = next;
  };
  const timer = setInterval(tick, 1);
  const outcome = await work().then(
    () => 'done',
    (error) => error.message,
  );
  tick();
  clearInterval(timer);
  return { ms: Math.round(longest), outcome };
}

await withDatabase(async (db) => {
  const knowledge = await Knowledge.open({ db, log, embedder: async () => undefined });
  const base = knowledge.forTenant('bench');
  const wanted = ([name]) => name.includes(process.argv[2] ?? '');
  for (const [name, make] of Object.entries(DOCUMENTS).filter(wanted)) {
    const text = make().toString();
    console.log(`put ${name}`, await longestHold(() => base.put(name, { id: 'a', text })));
    if (SEARCHED.includes(name)) console.log(`index ${name}`, await longestHold(() => base.search(name, 'tent')));
  }
  for (const [name, make] of Object.entries(PAGES).filter(wanted)) {
    const body = make();
    const server = createServer((request, response) => {
      response.writeHead(
        request.url === `/${name}` ? 200 : 404,
        name.endsWith('/') ? { 'Content-Type': 'text/html' } : {},
      );
      response.end(request.url === `/${name}` ? body : '');
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const url = `http://127.0.0.1:${server.address().port}/${name}`;
    console.log(`ingest ${name}`, await longestHold(() => ingest(url, { knowledge: base, namespace: 'site' })));
    server.close().closeAllConnections();
  }
  await knowledge.close();
});
