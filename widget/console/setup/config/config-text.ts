import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { messageOf, type Problem } from '../../../../shared/errors.js';
import { sentence } from '../../../../shared/words.js';
import { findSlips } from '../../../../shared/yaml-slips.js';

export interface Mark extends Problem {
  /** From 1. */
  line: number;
  severity: 'error' | 'warning';
}

export interface ConfigText {
  /** Undefined where the text is not YAML. */
  value: unknown;
  errors: Mark[];
  mark(problem: Problem, severity: Mark['severity']): Mark;
}

/** As the server reads a config file, with `<<`. */
export function documentOf(text: string, lineCounter?: LineCounter): Document.Parsed {
  return parseDocument(text, { merge: true, lineCounter, prettyErrors: false });
}

export function readYaml(text: string): ConfigText {
  const lines = new LineCounter();
  const document = documentOf(text, lines);
  const lineAt = (offset: number): number => Math.max(lines.linePos(offset).line, 1);
  const errors: Mark[] = [];
  const fail = (offset: number, message: string): void =>
    void errors.push({ path: '', message: sentence(message), line: lineAt(offset), severity: 'error' });
  findSlips(document, fail);
  // YAML drops a tag that it does not know, which would turn a rule round.
  for (const { code, pos } of document.warnings)
    if (code === 'TAG_RESOLVE_FAILED') fail(pos[0], 'Put text that starts with "!" in quotes.');
  for (const { message, pos } of document.errors) fail(pos[0], message);
  let value: unknown;
  try {
    if (errors.length === 0) value = JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch (error) {
    errors.push({ path: '', message: messageOf(error), line: 1, severity: 'error' });
  }
  return {
    value,
    errors,
    mark: (problem, severity) => ({
      ...problem,
      severity,
      line: lineAt(offsetOf(document.contents, problem.path) ?? 0),
    }),
  };
}

/** Where a dotted path is written, or else the nearest thing above it. A key may itself hold dots. */
function offsetOf(node: unknown, path: string): number | undefined {
  let children: { name: string; start: unknown; child: unknown }[] = [];
  if (isMap(node))
    children = node.items.map(({ key, value }) => ({
      name: String(isScalar(key) ? key.value : key),
      start: key,
      child: value,
    }));
  if (isSeq(node)) children = node.items.map((item, index) => ({ name: String(index), start: item, child: item }));
  const [found] = children
    .filter(({ name }) => `${path}.`.startsWith(`${name}.`))
    .sort((a, b) => b.name.length - a.name.length);
  if (!found) return undefined;
  return (
    offsetOf(found.child, path.slice(found.name.length + 1)) ??
    (isNode(found.start) ? found.start.range?.[0] : undefined)
  );
}
