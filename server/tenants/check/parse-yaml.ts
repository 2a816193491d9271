import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseAllDocuments,
  type YAMLError,
} from 'yaml';
import { messageOf } from '../../../shared/errors.js';
import { findSlips } from '../../../shared/yaml-slips.js';
import { excessOf } from './check-config.js';
import type { Path } from './findings.js';

const QUOTE_IT =
  'If this is text that holds ": " or starts with a symbol, put it in quotes; else check the indentation.';
const FIXES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'This key is given twice; keep one.',
  BLOCK_AS_IMPLICIT_KEY: QUOTE_IT,
  MULTILINE_IMPLICIT_KEY: 'Check the indentation, and that each key ends with ": ".',
  BAD_SCALAR_START: QUOTE_IT,
  BAD_ALIAS: 'A "*" that is text needs quotes.',
  BAD_DQ_ESCAPE: 'Inside double quotes write "\\\\" or "/", or use single quotes.',
  TAG_RESOLVE_FAILED: `Tags are not supported. Put text that starts with "!" in quotes; a variable is \${NAME}.`,
};

/** What comes along when a config is copied from a page, and is the real cause of an error on or just above its line. */
const PASTED: [RegExp, string][] = [
  [/^```/m, 'a line of ``` is part of the page that this was copied from. Remove it.'],
  [/^\s*\/[/*]/m, 'a comment starts with "#", not with "//" or "/*". Change it or remove it.'],
  [/[:-]\u00a0|^ *\u00a0/m, 'there is a no-break space here or on the next line. Type a plain space in its place.'],
  [
    /^[ -]*(require|when): +(!|(['"]).*?\3 *[^\s#])/,
    'put an expression that starts with "!" in quotes, or one that starts with a quote after ">-".',
  ],
];

/** Where a path leads in a document, or how far along it the document goes. */
export interface Spot {
  line: number;
  depth: number;
  /** A scalar as it was typed. */
  spelling?: string;
}

export interface YamlDocument {
  value: unknown;
  find(at: Path): Spot;
}

export interface ParsedYaml {
  documents: YamlDocument[];
  errors: { line: number; message: string }[];
}

export function parseYaml(text: string): ParsedYaml {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const lines = text.split('\n');
  const parsed: ParsedYaml = { documents: [], errors: [] };
  const fail = (offset: number, message: string): void => {
    const line = lineAt(offset);
    if (!parsed.errors.some((error) => error.line === line)) parsed.errors.push({ line, message });
  };
  // Pretty errors would quote the line, which may hold a key.
  const documents = parseAllDocuments(text, { lineCounter, merge: true, prettyErrors: false, logLevel: 'error' });

  for (const document of documents) {
    findSlips(document, fail);
    for (const { pos, code, message } of [...document.errors, ...document.warnings]) {
      const around = lines.slice(lineAt(pos[0]) - 1, lineAt(pos[0]) + 1).join('\n');
      const cause = PASTED.find(([pattern]) => pattern.test(around))?.[1];
      fail(pos[0], `this is not valid YAML: ${cause ?? `${message.replace(/\.$/, '')}. ${FIXES[code] ?? ''}`}`.trim());
      // The errors after it mostly follow from it.
      if (cause) break;
    }
    if (parsed.errors.length > 0) continue;
    try {
      const value: unknown = document.toJS({ maxAliasCount: 10_000 });
      const excess = excessOf(value);
      if (excess) fail(document.range[0], excess);
      else if (value !== null) parsed.documents.push({ value, find: (at) => find(document, at, lineAt) });
    } catch (error) {
      fail(document.range[0], `this is not valid YAML: ${messageOf(error)}.`);
    }
  }
  return parsed;
}

function find(document: Document, at: Path, lineAt: (offset: number) => number): Spot {
  let node: unknown = document.contents;
  let marker = node;
  let depth = 0;
  for (const key of at) {
    const parent = isAlias(node) ? node.resolve(document) : node;
    const pair = pairIn(document, parent, String(key));
    const item = isSeq(parent) ? parent.items[Number(key)] : undefined;
    if (!pair && !item) break;
    [node, marker] = pair ? [pair.value, pair.key] : [item, item];
    depth++;
  }
  const leaf = isAlias(node) ? node.resolve(document) : node;
  return {
    line: lineAt((isNode(marker) && marker.range?.[0]) || 0),
    depth,
    spelling: depth === at.length && isScalar(leaf) ? leaf.source : undefined,
  };
}

/** Looks through `<<` too, so that a fault is reported where it was typed. */
function pairIn(document: Document, node: unknown, key: string): Pair | undefined {
  const map = isAlias(node) ? node.resolve(document) : node;
  if (!isMap(map)) return undefined;
  const named = (name: string): Pair | undefined =>
    map.items.find((pair) => isScalar(pair.key) && pair.key.source === name);
  const merged = named('<<')?.value;
  const sources = isSeq(merged) ? merged.items : [merged];
  return named(key) ?? sources.map((source) => pairIn(document, source, key)).find(Boolean);
}
