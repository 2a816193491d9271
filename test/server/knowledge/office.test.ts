import { constants, deflateRawSync } from 'node:zlib';
import JSZip from 'jszip';
import { describe, expect, test } from 'vitest';
import { chunksOf } from '../../../server/knowledge/chunker.js';
import { readHere } from '../../../server/knowledge/reading/reader-pool.js';
import { paragraph, run, wordFile, workbook, zipOf } from './office-samples.js';

const read = async (bytes, format?) => readHere({ bytes: await bytes, format });
const textOf = async (bytes, format?) => (await read(bytes, format)).text;
const table = (header, ...rows) =>
  [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

describe('a Word file', () => {
  const style = (id, name, rest = '') => `<w:style w:styleId="${id}"><w:name w:val="${name}"/>${rest}</w:style>`;
  const styled = (id, text) => paragraph(text, `<w:pStyle w:val="${id}"/>`);

  test('is read with its changes accepted, and without what is hidden', async () => {
    const body = [
      paragraph(
        `${run('Within ')}<w:del><w:r><w:delText>14</w:delText></w:r></w:del><w:ins>${run('30')}</w:ins>${run(' days')}` +
          `${run(' draft', '<w:vanish/>')}${run(' memo', '<w:rStyle w:val="Memo"/>')}<w:moveFrom>${run(' moved')}</w:moveFrom>`,
      ),
      paragraph(`${run('$12', '<w:dstrike/>')}${run(' $9 a m')}${run('2', '<w:vertAlign w:val="superscript"/>')}`),
      paragraph(`${run('From ')}<w:fldSimple w:instr="DATE">${run('1 May')}</w:fldSimple>${run(' &lt;b&gt; é')}`),
      paragraph(
        '<m:oMath><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>',
      ),
    ];
    const file = wordFile(body.join(''), { styles: style('Memo', 'Memo', '<w:rPr><w:vanish/></w:rPr>') });
    expect(await textOf(file)).toBe('Within 30 days\n\n~~$12~~ $9 a m²\n\nFrom 1 May <b> é\n\n(a+b)/2');
  });

  test('has its title and headings, in any language, and no table of contents', async () => {
    const styles =
      style('Titel', 'Title') +
      style('Verz1', 'toc 1') +
      style('berschrift2', 'heading 2', '<w:pPr><w:outlineLvl w:val="1"/></w:pPr>') +
      style('Own', 'Acme', '<w:basedOn w:val="berschrift2"/>');
    const body =
      styled('Titel', 'AGB') + styled('Verz1', 'Versand 3') + styled('Own', 'Versand') + paragraph('# 1 Tag');
    expect(await read(wordFile(body, { styles }))).toMatchObject({
      title: 'AGB',
      text: '# AGB\n\n## Versand\n\n\\# 1 Tag',
    });
  });

  test('has the numbers that Word shows, across interruptions and restarts', async () => {
    const level = (at, format, label, start = 1) =>
      `<w:lvl w:ilvl="${at}"><w:start w:val="${start}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${label}"/></w:lvl>`;
    const numbering = `<w:abstractNum w:abstractNumId="0">${level(0, 'decimal', '%1.', 3)}${level(1, 'lowerLetter', '%1(%2)')}${level(2, 'bullet', 'o')}</w:abstractNum>
      <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
      <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>`;
    const item = (text, at, list = 1) =>
      paragraph(text, `<w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="${list}"/></w:numPr>`);
    const body = [
      item('A', 0),
      item('B', 1),
      item('C', 2),
      paragraph('Aside'),
      item('D', 1),
      item('E', 0),
      item('F', 1),
      item('G', 0, 2),
      item('H', 0, 2),
    ];
    const lines = (await textOf(wordFile(body.join(''), { numbering }))).split(/\n\s*/);
    expect(lines).toEqual(['3. A', '3(a) B', '- C', 'Aside', '3(b) D', '4. E', '4(a) F', '1. G', '2. H']);
  });

  test('keeps a footnote with its sentence', async () => {
    const footnotes = `<w:footnote w:id="2">${paragraph(`<w:r><w:footnoteRef/></w:r>${run(' Not sale items.')}`)}</w:footnote>`;
    const body = paragraph(`${run('Free returns')}<w:r><w:footnoteReference w:id="2"/></w:r>${run(' for all.')}`);
    expect(await textOf(wordFile(body, { footnotes }))).toBe('Free returns [Not sale items.] for all.');
  });

  test('has tables whose rows stand alone', async () => {
    const cell = (text, properties = '') => `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(text)}</w:tc>`;
    const [starts, goesOn] = ['<w:vMerge w:val="restart"/>', '<w:vMerge/>'];
    const rows = [
      cell('Zone', starts) + cell('Fee', '<w:gridSpan w:val="2"/>'),
      cell('', goesOn) + cell('Small') + cell('Large'),
      cell('EU', starts) + cell('4') + cell('9'),
      cell('', goesOn) + cell('5') + cell('10'),
      `<w:trPr><w:del/></w:trPr>${cell('UK') + cell('1') + cell('2')}`,
      `<w:trPr><w:gridBefore w:val="1"/></w:trPr>${cell('6') + cell('11')}`,
    ];
    expect(await textOf(wordFile(`<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join('')}</w:tbl>`))).toBe(
      table(['Zone', 'Fee / Small', 'Fee / Large'], ['EU', 4, 9], ['EU', 5, 10]).concat('\n| | 6 | 11 |'),
    );
  });
});

describe('an Excel file', () => {
  const bold = (...values) => values.map((value) => ({ value, bold: true }));
  const sheet = (rows, rest = {}, settings = '') => workbook({ Sheet1: { rows, ...rest } }, settings);
  const shown = async (cell, settings?) =>
    (
      await textOf(
        sheet(
          [
            ['Name', 'Value'],
            ['x', cell],
          ],
          {},
          settings,
        ),
      )
    )
      .split('| x | ')[1]
      .slice(0, -2);

  test.each([
    [0.195, '0.0%', '19.5%'],
    [1234.5, '"$"#,##0.00', '$1,234.50'],
    [-5, '#,##0.00\\ [$€-1];\\(#,##0.00\\)', '(5.00)'],
    [46085, 14, '2026-03-04'],
    [46085, 'd mmm yyyy', '4 Mar 2026'],
    [46085, 31, '2026-03-04'],
    [0.6041666667, 18, '2:30 PM'],
    [1.5, '[h]:mm', '36:00'],
    [1234, '00000', '01234'],
    [0.1 + 0.2, 0, '0.3'],
    [4006381333931, 0, '4006381333931'],
    [7, ';;;', ''],
  ])('shows %s in the format %s as "%s"', async (value, format, expected) => {
    expect(await shown({ value, format })).toBe(expected);
  });

  test('may count its days from 1904', async () => {
    const settings = '<workbookPr date1904="1"/>';
    expect(await shown({ value: 44623, format: 14 }, settings)).toBe('2026-03-04');
    expect(await shown({ value: 1.5, format: '[h]:mm' }, settings)).toBe('36:00');
  });

  test("gives a formula's result, and never a placeholder for one", async () => {
    expect(await shown({ formula: '2*9', value: 18 })).toBe('18');
    expect(await shown({ formula: '2*0', value: 0 })).toBe('0');
    expect(await shown({ formula: '2*9', value: 0 }, '<calcPr fullCalcOnLoad="1"/>')).toBe('');
    expect((await read(sheet([['Total', { formula: '2*9' }]]))).warnings).toEqual([
      expect.stringMatching('no saved result'),
    ]);
  });

  test('has each sheet under its name, without what is hidden', async () => {
    const rows = [
      ['Item', 'Cost', 'Price'],
      ['Mug', 1, 9],
      ['Prototype', 2, 8],
    ];
    const file = workbook({
      Chart: { isChart: true },
      Prices: { rows, hiddenRow: 3, hiddenColumn: 2 },
      Margins: { rows, state: 'hidden' },
      Keys: { rows, state: 'veryHidden' },
      Hours: {
        rows: [
          ['Day', 'Open'],
          ['Mon', 9],
        ],
      },
    });
    expect(await read(file)).toMatchObject({
      text: `## Prices\n\n${table(['Item', 'Price'], ['Mug', 9])}\n\n## Hours\n\n${table(['Day', 'Open'], ['Mon', 9])}`,
      warnings: [expect.stringMatching('"Prices" has hidden rows')],
    });
  });

  test('has merged cells in each row, and titles and groups above their header', async () => {
    const rows = [
      ['Price list'],
      [],
      ['Item', 'Price'],
      [null, 'Net', 'Gross'],
      ['Mug', 10, 12],
      [null, 20, 24],
      ['Beans'],
      ['Dark', 5, 6],
    ];
    const header = ['Item', 'Price / Net', 'Price / Gross'];
    expect(await textOf(sheet(rows, { merges: ['A1:C1', 'A3:A4', 'B3:C3', 'A5:A6', 'A7:C7'] }))).toBe(
      ['Price list', table(header, ['Mug', 10, 12], ['Mug', 20, 24]), 'Beans', table(header, ['Dark', 5, 6])].join(
        '\n\n',
      ),
    );
  });

  test('may have tables above and beside one another, and gaps inside one', async () => {
    const [items, zones] = [
      table(['Item', 'Price'], ['Mug', 9], ['Cup', 'n/a'], ['Pot', 5]),
      table(['Zone', 'Days'], ['EU', 2]),
    ];
    const above = [
      bold('Item', 'Price'),
      ['Mug', 9],
      [],
      ['Cup', 'n/a'],
      ['Pot', 5],
      [],
      bold('Zone', 'Days'),
      ['EU', 2],
    ];
    expect(await textOf(sheet(above))).toBe(`${items}\n\n${zones}`);
    const beside = [
      ['Zone', 'Days', null, 'Item', 'Price'],
      ['EU', 2, null, 'Mug', 9],
      [null, null, null, 'Cup', 'n/a'],
      [null, null, null, 'Pot', 5],
    ];
    expect(await textOf(sheet(beside))).toBe(`${zones}\n\n${items}`);
    const spaced = [
      ['Item', 'Size', null, 'Net', 'Gross'],
      ['Mug', 'S', null, 1, 2],
      ['Cup', 'M'],
      ['Pot', 'L'],
    ];
    expect(await textOf(sheet(spaced))).toMatch('| Mug | S | 1 | 2 |');
  });

  test('has its header in every passage of a long table', async () => {
    const rows = [['Stock'], ['Item', 'Left'], ...Array.from({ length: 300 }, (_, at) => [`Item ${at}`, at])];
    const chunks = await chunksOf(await textOf(sheet(rows)), 'Stock');
    expect(chunks.length).toBeGreaterThan(3);
    for (const { text } of chunks) expect(text).toMatch(/^Stock\n\n\| Item \| Left \|/);
  });
});

test("a CSV file's second table has its own header, and a first row with a gap is no header", async () => {
  const csv = 'Item,Price\n,on request\nMug,9\n\nShipping\nZone,Days\nEU,2\n';
  expect(await textOf(Buffer.from(csv), 'csv')).toBe(
    [table(['Item', 'Price'], ['', 'on request'], ['Mug', 9]), 'Shipping', table(['Zone', 'Days'], ['EU', 2])].join(
      '\n\n',
    ),
  );
});

const compound = (stream) =>
  Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.from(`${stream}\0`, 'utf16le')]);

/** An archive whose one part unpacks to far more than it states: packed bytes are stored, and then marked as packed. */
async function zipBomb(megabytes) {
  const megabyte = deflateRawSync(Buffer.alloc(2 ** 20), { finishFlush: constants.Z_FULL_FLUSH });
  const packed = Buffer.concat([...Array(megabytes).fill(megabyte), deflateRawSync('')]);
  const zip = await new JSZip().file('a.xml', packed).generateAsync({ type: 'nodebuffer' });
  const DEFLATE = 8;
  for (const method of [8, zip.lastIndexOf('PK\x01\x02') + 10]) zip.writeUInt16LE(DEFLATE, method);
  return zip;
}

const TYPES = '[Content_Types].xml';
test.each([
  ['It is encrypted.', () => compound('EncryptedPackage'), 'xlsx'],
  ['old .doc format', () => compound('WordDocument'), 'docx'],
  ['old .xls format', () => compound('Workbook'), undefined],
  ['may hold macros', () => zipOf({ [TYPES]: 'application/vnd.ms-excel.sheet.macroEnabled.main+xml' }), undefined],
  ['It is an Excel file, not a Word file', () => workbook({}), 'docx'],
  ['It is a Word file, not CSV', () => wordFile(''), 'csv'],
  ['text or unknown data, not an Excel file', () => Buffer.from('a,b\n1,2'), 'xlsx'],
  ['It is a .zip file', () => zipOf({ 'a.txt': 'a' }), undefined],
  ['It is corrupt.', async () => (await wordFile(paragraph('Hello'))).subarray(0, 600), 'docx'],
  ['unpacks to over 100 MB', () => zipBomb(101), 'docx'],
  [
    'over a million cells',
    () => zipOf({ [TYPES]: 'spreadsheetml.sheet.main', 'xl/worksheets/a.xml': '<v>'.repeat(1e6 + 1) }),
    'xlsx',
  ],
])('a file is refused with its cause: %s', async (cause, make, format) => {
  await expect(read(make(), format)).rejects.toThrow(cause);
});
