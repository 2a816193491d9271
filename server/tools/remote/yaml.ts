import { isScalar, LineCounter, parseAllDocuments, type ScalarTag, visit } from 'yaml';
import { isLongNumber, NUMBER_MARK } from '../../../shared/long-numbers.js';

const LONG_INTEGER: ScalarTag = {
  tag: 'tag:yaml.org,2002:int',
  default: true,
  test: /^-?\d{16,}$/,
  resolve: (digits) => (isLongNumber(digits) ? NUMBER_MARK + digits : Number(digits)),
};

export class YamlError extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

/**
 * The documents of a partner's YAML file that are not empty, in JSON's types and with long integers marked. Aliases
 * let a small file stand for an enormous or endless value, so call `checkExtent` before walking one.
 */
export function yamlDocuments(text: string): unknown[] {
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, {
    lineCounter,
    schema: 'core',
    merge: true,
    // The library compares each key with every other, which takes a minute for a large API's paths.
    uniqueKeys: false,
    resolveKnownTags: false,
    customTags: (tags) => [LONG_INTEGER, ...tags],
    prettyErrors: false,
    logLevel: 'error',
  });
  return documents.flatMap((document) => {
    const fault = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (fault) throw new YamlError(fault.message, lineCounter.linePos(fault.pos[0]).line);
    visit(document, {
      Map(_, { items }) {
        const seen = new Set<unknown>();
        for (const { key } of items) {
          if (!isScalar(key)) continue;
          const { line } = lineCounter.linePos(key.range?.[0] ?? 0);
          if (seen.has(key.value)) throw new YamlError(`the key "${key.source}" is given twice`, line);
          seen.add(key.value);
        }
      },
    });
    const value: unknown = document.toJS({ maxAliasCount: -1 });
    return value === null ? [] : [value];
  });
}
