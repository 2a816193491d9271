import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { canonicalJson, isRecord } from '../../../../shared/json.js';
import { documentOf } from './config-text.js';
import { listIn, namesIn, valueAt } from './paths.js';

type Commented = Pick<Node, 'comment' | 'commentBefore'>;

interface Editing {
  document: Document;
  /** What each alias, and each value of a `<<`, stood for before the change. */
  meant: Map<unknown, unknown>;
}

/** `text`, changed so that it holds `value`. What stays keeps its comments, its order, its aliases and its spelling. */
export function rewrite(text: string, value: unknown): string {
  const document: Document = documentOf(text);
  const before: unknown = document.toJS() ?? {};
  if (same(before, value)) return text;
  const meant = new Map<unknown, unknown>();
  const note = (node: unknown): void => void (isNode(node) && meant.set(node, node.toJS(document)));
  visit(document, {
    Alias: (_, alias) => note(alias),
    Pair: (_, pair) => (isMerge(pair) ? note(pair.value) : undefined),
  });
  document.contents = updated({ document, meant }, document.contents, before, value);
  // A change to an anchor must not reach its aliases, so those are spelled out.
  visit(document, {
    Alias: (_, alias) =>
      alias.resolve(document) && same(alias.toJS(document), meant.get(alias))
        ? undefined
        : withCommentsOf(alias, newNode(document, meant.get(alias))),
  });
  return printed(document);
}

/** `mine`, with the comments that `theirs` added, changed or removed since `base`. Where both did, both stay. */
export function withTheirComments(base: string, mine: string, theirs: string): string {
  const document = documentOf(mine);
  const [was, other] = [places(documentOf(base)), places(documentOf(theirs))];
  for (const [place, node] of places(document)) {
    for (const side of ['commentBefore', 'comment'] as const) {
      const [before, own, their] = [was.get(place)?.[side], node[side], other.get(place)?.[side]];
      if (!other.has(place) || their === before || their === own) continue;
      node[side] = own === before ? their : [own, their].filter(Boolean).join('\n');
    }
  }
  return printed(document);
}

export function printed(document: Document): string {
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return text === '{}\n' ? '' : text;
}

function updated(editing: Editing, node: unknown, before: unknown, after: unknown): Node {
  if (isNode(node) && same(before, after)) return node;
  if (isCollection(node) && node.items.length === 0) node.flow = false;
  if (isMap(node) && isRecord(after)) return updatedMap(editing, node, before, after);
  if (isSeq(node) && Array.isArray(after)) return updatedList(editing, node, listIn(before), after);
  return withCommentsOf(node, newNode(editing.document, after));
}

function updatedMap(editing: Editing, map: YAMLMap, before: unknown, after: Record<string, unknown>): YAMLMap {
  const { document, meant } = editing;
  const names = map.items.map(({ key }) => nameOf(key));
  const [first] = map.items;
  const brought = (pair: Pair): string[] => (isMerge(pair) ? [meant.get(pair.value)].flat().flatMap(namesIn) : []);
  // A `<<` cannot leave a key out.
  const keepsMerges = map.items.flatMap(brought).every((name) => Object.hasOwn(after, name));
  const kept = map.items.filter((pair) => (isMerge(pair) ? keepsMerges : Object.hasOwn(after, nameOf(pair.key))));
  // The parser hangs a file's opening comment on its first key.
  if (map === document.contents && isNode(first?.key) && !kept.includes(first) && first.key.commentBefore)
    document.commentBefore = [document.commentBefore, first.key.commentBefore].filter(Boolean).join('\n');
  for (const pair of kept.filter((one) => !isMerge(one))) {
    const name = nameOf(pair.key);
    pair.value = updated(editing, pair.value, valueAt(before, [name]), after[name]);
  }
  const isMerged = (name: string): boolean =>
    kept.flatMap(brought).includes(name) && same(valueAt(before, [name]), after[name]);
  const added = Object.keys(after).filter((name) => !names.includes(name) && !isMerged(name));
  map.items = [...kept, ...added.map((name) => document.createPair(name, newNode(document, after[name])))];
  return map;
}

/** An item is followed by its value, or else by its name, or else by its place. */
function updatedList(editing: Editing, list: YAMLSeq, before: unknown[], after: unknown[]): YAMLSeq {
  const [first] = list.items;
  // The parser hangs the first item's comment on the list.
  if (isNode(first) && !list.flow && !first.commentBefore)
    [first.commentBefore, list.commentBefore] = [list.commentBefore, undefined];
  const origins: number[] = after.map(() => -1);
  const tests: ((was: unknown, item: unknown, isSamePlace: boolean) => boolean)[] = [
    same,
    (was, item) => isRecord(item) && item.name !== undefined && item.name === valueAt(was, ['name']),
    (_was, _item, isSamePlace) => isSamePlace,
  ];
  for (const fits of tests)
    for (const [place, item] of after.entries())
      if (origins[place] === -1)
        origins[place] = before.findIndex((was, at) => !origins.includes(at) && fits(was, item, at === place));
  list.items = origins.map((at, place) => updated(editing, list.items[at], before[at], after[place]));
  return list;
}

function newNode(document: Document, value: unknown): Node {
  return document.createNode(value, { aliasDuplicateObjects: false });
}

function withCommentsOf(old: unknown, node: Node): Node {
  if (!isNode(old)) return node;
  const { comment, commentBefore, spaceBefore } = old;
  return Object.assign(node, { comment, commentBefore, spaceBefore });
}

/** Everything that can carry a comment, by a name that lasts through edits elsewhere. */
function places(document: Document): Map<string, Commented> {
  const found = new Map<string, Commented>([['document', document]]);
  const walk = (node: unknown, place: string): void => {
    if (isNode(node)) found.set(place, node);
    if (isMap(node))
      for (const { key, value } of node.items) {
        walk(key, `${place}/${nameOf(key)}:`);
        walk(value, `${place}/${nameOf(key)}`);
      }
    if (isSeq(node))
      for (const [index, item] of node.items.entries())
        walk(item, `${place}/${isMap(item) ? (item.get('name') ?? index) : nameOf(item)}`);
  };
  walk(document.contents, '');
  return found;
}

function isMerge({ key }: Pair): boolean {
  return isScalar(key) && typeof key.value === 'symbol';
}

function nameOf(key: unknown): string {
  return String(isScalar(key) ? (key.value ?? '') : key);
}

function same(one: unknown, other: unknown): boolean {
  return canonicalJson(one) === canonicalJson(other);
}
