import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunksOf } from '../../../server/knowledge/chunker.js';
import { MAX_CHUNK_CHARS } from '../../../server/knowledge/section.js';

test('chunks follow headings of both kinds, but not comments in code', async () => {
  const text = '# Guide\r\nIntro\r\n\r\nSetup\r\n-----\r\n```sh\r\n# install\r\n```\r\n### C#\r\nUse it.\r\n## Soon ##';
  expect(await chunksOf(text, 'Guide')).toEqual([
    { heading: '', text: 'Intro' },
    { heading: 'Setup', text: '```sh\n# install\n```' },
    { heading: 'Setup › C#', text: 'Use it.' },
    { heading: '', text: 'Soon' },
  ]);
});

test('a long section is cut between sentences', async () => {
  for (const sentence of ['This is one of many sentences. ', '这是许多句子中的一个。']) {
    const chunks = await chunksOf(sentence.repeat(300), '');
    expect(new Set(chunks.map(({ text }) => text.at(-1)))).toEqual(new Set(sentence.trim().at(-1)));
  }
});

test('no text is lost, and no chunk is too long or splits a character', async () => {
  const piece = fc.tuple(fc.constantFrom('word', ' ', '\n', '. ', '😀', '字'), fc.nat(900));
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 12 }), async (pieces) => {
      const source = pieces.map(([text, times]) => text.repeat(times)).join('');
      const texts = (await chunksOf(source, '')).map(({ text }) => text);
      expect(texts.join('').replace(/\s/g, '')).toBe(source.replace(/\s/g, ''));
      expect(texts.filter((text) => text.length > MAX_CHUNK_CHARS || !text.isWellFormed())).toEqual([]);
    }),
  );
});

test('every piece of a table has its caption and header, and every row is whole in one', async () => {
  const table = fc.record({
    before: fc.nat(300),
    rows: fc.integer({ min: 1, max: 120 }),
    pad: fc.nat(60),
    after: fc.nat(900),
  });
  await fc.assert(
    fc.asyncProperty(table, fc.boolean(), async ({ before, rows, pad, after }, edged) => {
      const line = (text) => (edged ? `| ${text} |` : text);
      const lines = Array.from({ length: rows }, (_, at) => line(`Item ${at}. ${'x'.repeat(pad)}y | ${at}`));
      const head = `In euros:\n\n${line('Name | Price')}\n${line(':-- | --:')}\n`;
      const source = `${'Intro. '.repeat(before)}\n\n${head}${lines.join('\n')}\n\n${'End. '.repeat(after)}`;
      const texts = (await chunksOf(source, '')).map(({ text }) => text);
      for (const row of lines) {
        expect(texts.filter((text) => text.split('\n').includes(row))).toEqual([expect.stringContaining(head)]);
      }
      expect(texts.join(' ').match(/Intro|End/g)?.length ?? 0).toBe(before + after);
      expect(texts.filter((text) => text.length > MAX_CHUNK_CHARS)).toEqual([]);
    }),
    { seed: 7, numRuns: 60 },
  );
});

test('a row too wide for its header names the column of each cell', async () => {
  const columns = Array.from({ length: 150 }, (_, at) => at);
  const row = (first, cell) => `| ${first} | ${columns.map(cell).join(' | ')} |`;
  const source = [row('Model', (at) => `Size ${at}`), row('-', () => '-'), row('Tent', (at) => `$${at}`)].join('\n');
  expect((await chunksOf(source, '')).at(-1).text).toMatch(/^Model: Tent\n.*\nSize 149: \$149$/s);
});

test('struck text that is cut stays struck in each piece', async () => {
  const chunks = await chunksOf(`~~${'Returns are free. '.repeat(150).trim()}~~`, '');
  expect(chunks.map(({ text }) => /^~~[^~]+~~$/.test(text))).toEqual([true, true, true]);
});
