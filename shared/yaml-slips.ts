import { type Document, isScalar, visit } from 'yaml';

/** What YAML accepts, or refuses without a line, and nobody means. */
export function findSlips(document: Document, fail: (offset: number, message: string) => void): void {
  visit(document, {
    Alias(_, alias) {
      if (alias.source === '' || alias.resolve(document)) return;
      fail(
        alias.range?.[0] ?? 0,
        `there is no anchor &${alias.source} above this line. Define it first, or quote this text.`,
      );
    },
    Pair(_, { key, value }) {
      if (!isScalar(key)) return;
      const offset = key.range?.[0] ?? 0;
      if (/^[\u00a0\u2000-\u200b\u3000\ufeff]/.test(String(key.value))) {
        fail(
          offset,
          'this line is indented with no-break or invisible spaces, as text from a web page often is. Use plain spaces.',
        );
      }
      if (!isScalar(value)) return;
      // YAML drops it in silence, which would turn a rule round.
      if (value.tag === '!') fail(offset, 'put text that starts with "!" in quotes.');
      const colour = value.value === null && /^[\da-f]{3,8}\b/i.exec(value.comment ?? '')?.[0];
      if (colour && key.value === 'accent') fail(offset, `"#" starts a comment. Write "#${colour}", with the quotes.`);
    },
    Scalar(_, { type, source, range }) {
      if (type === 'PLAIN' && /^[\w-]*[:-]\u00a0/.test(source ?? '')) {
        fail(range?.[0] ?? 0, 'there is a no-break space after ":" or "-". Type a plain space in its place.');
      }
      if (type === 'PLAIN' && /^(“[^“”]*”|‘[^‘’]*’)$/.test(source ?? '')) {
        fail(range?.[0] ?? 0, 'this is in curly quotes, which YAML takes as part of the text. Use straight quotes.');
      }
    },
  });
}
