import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { readPdf } from '../../../server/knowledge/reading/pdf/document.js';
import { PNG, pdfDrawn, pdfWithCMap } from './samples.js';

const read = async (draw) => readPdf(await pdfDrawn(draw));

test.each([
  ['UniJIS-UCS2-H', 'Japan1', 'utf-16be', '返品は三十日以内'],
  ['UniJIS-UCS2-V', 'Japan1', 'utf-16be', '返品は三十日以内'],
  ['90ms-RKSJ-H', 'Japan1', 'shift_jis', '送料無料'],
  ['GBK-EUC-H', 'GB1', 'gbk', '三十天内退货'],
  ['ETen-B5-H', 'CNS1', 'big5', '三十天內退貨'],
  ['UniKS-UCS2-H', 'Korea1', 'utf-16be', '반품안내'],
])('text in the predefined CMap %s is read', async (cmap, ordering, encoding, words) => {
  const { text, warnings } = await readPdf(pdfWithCMap(cmap, ordering, iconv.encode(words, encoding).toString('hex')));
  expect([text.split('\n\n').sort(), warnings]).toEqual([['Terms', words], []]);
});

test.each([
  ['that does not name its letters', 'Identity-H', 'Identity'],
  ['that cannot be loaded', 'No-Such-H', 'Japan1'],
])('text in a font %s is reported', async (_, cmap, ordering) => {
  expect(await readPdf(pdfWithCMap(cmap, ordering, '00010002000300040005000600070008'))).toMatchObject({
    text: 'Terms',
    warnings: [expect.stringMatching(/page 1 .*font/)],
  });
});

test('scanned pages among others are reported, and a blank one is not', async () => {
  const { text, warnings } = await read((pdf) => {
    pdf.text('Terms of sale');
    pdf.addPage().image(PNG, 0, 0, { width: 600 });
    pdf.addPage();
    pdf.addPage().image(PNG, 0, 0, { width: 600 }).text('Received');
  });
  expect([text, warnings]).toEqual(['Terms of sale\n\nReceived', [expect.stringMatching(/pages 2, 4 .*scanned/)]]);
});

test.each([
  ['column by column', 4, true],
  ['column by column', 20, true],
  ['line by line', 20, false],
])('two columns that are drawn %s are read one after the other (%i lines)', async (_, length, byColumn) => {
  const column = (word, x) =>
    Array.from({ length }, (_, at) => [`${word} goes on in line ${at} of this page`, x, 100 + at * 14]);
  const lines = [...column('returning', 72), ...column('shipping', 320)];
  const { text } = await read((pdf) => {
    for (const line of byColumn ? lines : lines.toSorted((one, other) => one[2] - other[2])) pdf.text(...line);
  });
  expect(text.replace(/\s+/g, ' ')).toBe(lines.map(([words]) => words).join(' '));
});

test.each([true, false])(
  'a table keeps its empty cells, and its header over pages (by column: %s)',
  async (byColumn) => {
    const rows = Array.from({ length: 30 }, (_, at) => [`Zone ${at}`, at % 4 === 1 ? '' : `${at}.50`, `${at * 2}`]);
    const all = [['Zone', 'Standard', 'Express'], ...rows];
    const { text } = await read((pdf) => {
      for (const [page, part] of [all.slice(0, 20), all.slice(20)].entries()) {
        if (page > 0) pdf.addPage();
        const cells = part.flatMap((row, y) => row.map((cell, x) => [cell, 72 + x * 120, 100 + y * 16]));
        for (const cell of byColumn ? cells.toSorted((one, other) => one[1] - other[1]) : cells) pdf.text(...cell);
      }
    });
    expect(text.split('\n')).toEqual(all.toSpliced(1, 0, ['---', '---', '---']).map((row) => `| ${row.join(' | ')} |`));
  },
);

test('a wrapped cell stays in its row, wherever the cells beside it sit', async () => {
  const { text } = await read((pdf) => {
    pdf.font('Helvetica-Bold').text('Zone', 72, 100).text('Terms', 200, 100).text('Price', 400, 100).font('Helvetica');
    pdf.text('EU', 72, 120).text('By road', 200, 120).text('9', 400, 120);
    pdf.text('Isles', 72, 153).text('By ferry,\nweather\npermitting', 200, 140).text('19', 400, 153);
  });
  expect(text.split('\n').slice(2)).toEqual(['| EU | By road | 9 |', '| Isles | By ferry, weather permitting | 19 |']);
});

test('a form has what was filled in, beside its labels', async () => {
  const { text } = await read((pdf) => {
    pdf.initForm();
    pdf.text('Order number:', 72, 100).text('Tick the box below if the item was a gift to you.', 72, 130);
    pdf.formText('order', 200, 96, 150, 16, { value: 'TC-1043' });
  });
  expect(text).toBe('Order number: TC-1043\n\nTick the box below if the item was a gift to you.');
});

test('struck and raised text is marked, and underlined text is not', async () => {
  const { text } = await read((pdf) => {
    pdf.text('Mug ', { continued: true }).text('$12', { strike: true, continued: true });
    pdf.text(' $8', { strike: false, underline: true });
    pdf.text('Area 10', 72, 200).fontSize(7).text('2', 110, 198);
  });
  expect(text).toBe('Mug ~~$12~~ $8\n\nArea 10²');
});

test('a running header is kept once, and page numbers go', async () => {
  const { text } = await read((pdf) => {
    for (const [at, words] of ['One.', 'Two.', 'Three.'].entries()) {
      if (at > 0) pdf.addPage();
      pdf
        .text('Acme', 72, 30)
        .text(words, 72, 200)
        .text(`${at + 1}`, 300, 750, { lineBreak: false });
    }
  });
  expect(text).toBe('Acme\n\nOne.\n\nTwo.\n\nThree.');
});

test('a long file is read whole, with a word on the pages whose drawing was not looked at', async () => {
  const { text, warnings } = await read((pdf) => {
    // After eight scans, no empty page is opened a second time.
    for (let page = 1; page <= 8; page++) pdf.image(PNG, 0, 0, { width: 600 }).addPage();
    for (let page = 9; page <= 300; page++) pdf.addPage();
    pdf.text('The last page.', 72, 200);
  });
  expect(text).toBe('The last page.');
  expect(warnings).toEqual([
    expect.stringContaining('scanned'),
    expect.stringContaining('After page 300, struck-out text is not marked'),
  ]);
});
