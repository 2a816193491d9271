import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { canonicalJson, isRecord } from '../../../../shared/json.js';
import { listIn, valueAt } from './paths.js';

type Commented = Pick<Node, 'comment' | 'commentBefore'>;

/** `text`, changed so that it holds `value`. What stays keeps its comments, its order and its spelling. */
export function rewrite(text: string, value: unknown): string {
  const document: Document = parseDocument(text);
  const before: unknown = document.toJS() ?? {};
  if (same(before, value)) return text;
  // A change to an anchor would reach its aliases too.
  visit(document, { Alias: (_, alias) => withCommentsOf(alias, newNode(document, alias.toJS(document))) });
  document.contents = updated(document, document.contents, before, value);
  return printed(document);
}

/** `mine`, with the comments that `theirs` added, changed or removed since `base`. Where both did, both stay. */
export function withTheirComments(base: string, mine: string, theirs: string): string {
  const document = parseDocument(mine);
  const [was, other] = [places(parseDocument(base)), places(parseDocument(theirs))];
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

function updated(document: Document, node: unknown, before: unknown, after: unknown): Node {
  if (isNode(node) && same(before, after)) return node;
  if (isCollection(node) && node.items.length === 0) node.flow = false;
  if (isMap(node) && isRecord(after)) return updatedMap(document, node, before, after);
  if (isSeq(node) && Array.isArray(after)) return updatedList(document, node, listIn(before), after);
  return withCommentsOf(node, newNode(document, after));
}

function updatedMap(document: Document, map: YAMLMap, before: unknown, after: Record<string, unknown>): YAMLMap {
  const names = map.items.map(({ key }) => nameOf(key));
  const [first] = map.items;
  const kept = map.items.filter(({ key }) => Object.hasOwn(after, nameOf(key)));
  // The parser hangs a file's opening comment on its first key.
  if (map === document.contents && isNode(first?.key) && !kept.includes(first) && first.key.commentBefore)
    document.commentBefore = [document.commentBefore, first.key.commentBefore].filter(Boolean).join('\n');
  for (const pair of kept) {
    const name = nameOf(pair.key);
    pair.value = updated(document, pair.value, valueAt(before, [name]), after[name]);
  }
  const added = Object.keys(after).filter((name) => !names.includes(name));
  map.items = [...kept, ...added.map((name) => document.createPair(name, newNode(document, after[name])))];
  return map;
}

/** An item is followed by its value, or else by its name, or else by its place. */
function updatedList(document: Document, list: YAMLSeq, before: unknown[], after: unknown[]): YAMLSeq {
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
  list.items = origins.map((at, place) => updated(document, list.items[at], before[at], after[place]));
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

function nameOf(key: unknown): string {
  return String(isScalar(key) ? (key.value ?? '') : key);
}

function same(one: unknown, other: unknown): boolean {
  return canonicalJson(one) === canonicalJson(other);
}
