import iconv from 'iconv-lite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readFile } from '../../../server/knowledge/reading/read-file.js';
import { ReaderPool } from '../../../server/knowledge/reading/reader-pool.js';
import { PNG, pdfBomb, pdfOf } from './samples.js';

const read = (content, format) => readFile({ bytes: Buffer.from(content), format });

describe('text', () => {
  const WESTERN = 'Größe: “café” – 5 €\nÀ bientôt';
  test.each(['utf-8', 'utf-16le', 'utf-16be', 'utf-32le'])('%s with a BOM', async (encoding) => {
    expect((await read(iconv.encode(WESTERN, encoding, { addBOM: true }), 'text')).text).toBe(WESTERN);
  });

  test.each([
    ['utf-16le', WESTERN],
    ['utf-16be', WESTERN],
    ['windows-1252', WESTERN],
    ['windows-1251', 'Вы можете вернуть любой товар в течение тридцати дней после того, как он был доставлен.'],
    ['shift_jis', '返品は商品の到着から三十日以内に受け付けます。送料はお客様のご負担となります。'],
  ])('%s without one', async (encoding, text) => {
    expect((await read(iconv.encode(text.replace('\n', '\r\n'), encoding), 'text')).text).toBe(text);
  });

  test('loses trailing spaces and terminal colours', async () => {
    expect((await read('\x1b[32mPaid\x1b[0m  \r\nin full', 'text')).text).toBe('Paid\nin full');
  });

  test('text that starts like a signature is still text', async () => {
    expect((await read('BMW parts ship in two days.', 'text')).text).toBe('BMW parts ship in two days.');
  });
});

test('Markdown loses its front matter and comments', async () => {
  const source = '---\ntitle: "Returns: a guide"\nweight: 2\n---\nSend it back.<!-- draft --> Use `<!-- -->`.';
  expect(await read(source, 'markdown')).toMatchObject({
    title: 'Returns: a guide',
    text: 'Send it back. Use `<!-- -->`.',
  });
});

describe('HTML', () => {
  const content = `<h1>Returns <a class="headerlink" href="#">¶</a></h1><p>Within <b>30</b>\n days &amp; free.
    <ul><li>Tents<li>Boots</ul><table><tr><th>Zone<th>Cost<tr><td>EU<td>€5</table>
    <h2><button aria-expanded="false">Gifts?</button></h2><div hidden>Yes.</div><script>track()</script>`;
  test.each([
    `<header><a href="/">Acme</a></header><p>Sale!</p><main><nav>Home</nav>${content}</main><footer>Jobs</footer>`,
    `<div id="header">Acme</div><div class="has-sidebar"><ul class="sidebar"><li>Home</ul>${content}</div><aside>Ads</aside>`,
  ])('keeps the content and drops the navigation %#', async (body) => {
    expect(await read(`<!doctype html><title>Returns | Acme</title>${body}`, 'html')).toMatchObject({
      title: 'Returns',
      text: '# Returns\n\nWithin 30 days & free.\n\n- Tents\n- Boots\n\n| Zone | Cost |\n| --- | --- |\n| EU | €5 |\n\n## Gifts?\n\nYes.',
    });
  });

  test('follows the declared encoding', async () => {
    const page = iconv.encode('<meta charset="iso-8859-2"><p>Łódź</p>', 'iso-8859-2');
    expect((await read(page, 'html')).text).toBe('Łódź');
  });
});

test('a PDF keeps its headings, and its lines are joined', async () => {
  const body = 'Every tent is covered for two years against faults in its making. '.repeat(4).trim();
  const pdf = await pdfOf([
    [24, 'Warranty'],
    [16, 'Tents'],
    [11, body],
    [11, 'Keep the receipt.'],
  ]);
  expect(await read(pdf, 'pdf')).toMatchObject({
    title: 'Warranty',
    text: `# Warranty\n\n## Tents\n\n${body}\n\nKeep the receipt.`,
  });
});

describe('a hostile file', () => {
  const poolWith = (limits) => {
    const pool = new ReaderPool({ processes: 1, timeoutMs: 100_000, maxMemory: 2 ** 31, ...limits });
    onTestFinished(() => pool.close());
    return pool;
  };

  test('is stopped at the memory limit, and the next file is read', { timeout: 120_000 }, async () => {
    const pool = poolWith({ maxMemory: 250 * 2 ** 20 });
    const bomb = pool.read({ bytes: pdfBomb(256) });
    const next = pool.read({ bytes: Buffer.from('Fine') });
    await expect(bomb).rejects.toThrow('too much memory');
    expect((await next).text).toBe('Fine');
  });

  test('is stopped at the time limit', async () => {
    await expect(poolWith({ timeoutMs: 10 }).read({ bytes: pdfBomb(32) })).rejects.toThrow('over 0.01 seconds');
  });

  test('is refused by its content', async () => {
    await expect(read(PNG)).rejects.toThrow('It is a .png file.');
    await expect(read(Array.from({ length: 999 }, (_, at) => (at * 37) % 251))).rejects.toThrow('binary data');
  });
});
