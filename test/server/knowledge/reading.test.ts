import iconv from 'iconv-lite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readFile } from '../../../server/knowledge/reading/read-file.js';
import { ReaderPool } from '../../../server/knowledge/reading/reader-pool.js';
import { PNG, pdfBomb, pdfOf } from './samples.js';

const read = (content, format) => readFile({ bytes: Buffer.from(content), format });

describe('text', () => {
  const WESTERN = 'Größe: “café” – 5 €\nÀ bientôt';
  test.each(['utf-8', 'utf-16le', 'utf-16be'])('%s with a BOM', async (encoding) => {
    expect((await read(iconv.encode(WESTERN, encoding, { addBOM: true }), 'text')).text).toBe(WESTERN);
  });

  test('is read in the charset that its server names, and as UTF-8 if that is no charset', async () => {
    const served = (bytes, charset) => readFile({ bytes, format: 'text', charset });
    expect((await served(iconv.encode(WESTERN, 'windows-1252'), 'iso-8859-1')).text).toBe(WESTERN);
    expect((await served(iconv.encode('返品', 'shift_jis'), 'shift_jis')).text).toBe('返品');
    expect((await served(Buffer.from(WESTERN), 'utf8mb4')).text).toBe(WESTERN);
  });

  test.each([
    ['utf-16le', false, 'UTF-16 with no byte order mark'],
    ['utf-16be', false, 'UTF-16 with no byte order mark'],
    ['utf-32le', true, 'UTF-32'],
    ['windows-1252', false, 'Line 2 is not valid UTF-8'],
  ])('in %s is refused with the cause, and never guessed at', async (encoding, addBOM, cause) => {
    await expect(read(iconv.encode(`Sizes\n${WESTERN}`, encoding, { addBOM }), 'text')).rejects.toThrow(cause);
  });

  test('that quotes a <meta> tag is not read by it', async () => {
    const text = 'Größe: `<meta charset="koi8-r">`';
    expect((await read(text, 'markdown')).text).toBe(text);
  });

  test.each([
    'Zone,Price\nEU,"9,50"\n',
    'sep=;\r\nZone;Price\r\nEU;9,50',
    'Zone\tPrice\t\n\t\t\nEU\t9,50\t',
    ';Zone;Price\n;EU;9,50',
  ])('CSV becomes a table: %j', async (source) => {
    expect((await read(source, 'csv')).text).toBe('| Zone | Price |\n| --- | --- |\n| EU | 9,50 |');
  });

  test.each([
    ['Rates\n\nZone,Net,Gross\n,€,€\nEU,9,11', 'Rates\n\n| Zone | Net / € | Gross / € |'],
    ['Zone,Price,\n,Net,Gross\nEU,9,11', '| Zone | Price / Net | Price / Gross |'],
    ['```csv\nZone,Net,Gross\nEU,9,11\n```', '| Zone | Net | Gross |'],
  ])('CSV has one header: %j', async (source, head) => {
    expect((await read(source, 'csv')).text).toBe(`${head}\n| --- | --- | --- |\n| EU | 9 | 11 |`);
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

test('Markdown keeps what is struck out apart, and its HTML tables are laid out', async () => {
  const source = `Mug ~~$14~~ <del>$12</del> $8<span hidden> $5</span>, 2 m<sup>2</sup>, \`<s>x</s>\`

<table><tr><th>Zone<th>Price<tr><td rowspan=2>EU<td>9<tr><td>19</table>`;
  expect((await read(source, 'markdown')).text.replace(/\n+/g, '\n')).toBe(
    'Mug ~~$14~~ ~~$12~~ $8, 2 m², `<s>x</s>`\n| Zone | Price |\n| --- | --- |\n| EU | 9 |\n| EU | 19 |',
  );
});

test('Markdown keeps HTML that it shows as code', async () => {
  const source = 'Add this:\n\n    <script src="a.js"></script>\n\n<div aria-hidden="false">\n\n# Next\n\n</div>';
  expect((await read(source, 'markdown')).text).toBe(source);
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

  test('that is attached is read as it shows, or as source if it shows nothing', async () => {
    const attached = async (html) => (await readFile({ bytes: Buffer.from(html), name: 'receipt.html' })).text;
    expect(await attached('Mug <s>$12</s>')).toBe('Mug ~~$12~~');
    expect(await attached('<script>pay()</script>')).toBe('<script>pay()</script>');
  });

  test('follows the declared encoding', async () => {
    const page = iconv.encode('<meta charset="iso-8859-2"><p>Łódź</p>', 'iso-8859-2');
    expect((await read(page, 'html')).text).toBe('Łódź');
  });

  test('with bytes that do not fit is read if it names its encoding, and refused if not', async () => {
    const page = (head) => read(Buffer.from(`${head}\n<p>Caf\xe9`, 'latin1'), 'html');
    expect(await page('<meta charset=utf-8>')).toMatchObject({
      text: 'Caf\ufffd',
      warnings: [expect.stringContaining('line 2')],
    });
    expect((await page('')).blank).toContain('Line 2 is not valid UTF-8');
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
    const pool = poolWith({ maxMemory: 200 * 2 ** 20 });
    const bomb = pool.read({ bytes: pdfBomb(256) });
    const next = pool.read({ bytes: Buffer.from('Fine') });
    await expect(bomb).rejects.toThrow('too much memory');
    expect((await next).text).toBe('Fine');
  });

  test('is stopped at the time limit', async () => {
    await expect(poolWith({ timeoutMs: 10 }).read({ bytes: pdfBomb(8) })).rejects.toThrow('over 0.01 seconds');
  });

  test('is refused by its content', async () => {
    await expect(read(PNG)).rejects.toThrow('It is a .png file.');
    await expect(read(Array.from({ length: 999 }, (_, at) => (at * 37) % 251))).rejects.toThrow('binary data');
  });
});
