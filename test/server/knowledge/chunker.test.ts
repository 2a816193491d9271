import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunksOf, MAX_CHUNK_CHARS } from '../../../server/knowledge/chunker.js';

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
