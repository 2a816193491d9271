import { type AnyNode, type Element, isDocument, isTag, isText, type ParentNode } from 'domhandler';
import { findAll, textContent } from 'domutils';
import { literal, oneLine, scripted, struck } from '../markup.js';
import { wordsFor } from './controls.js';
import { isFurniture } from './furniture.js';
import { markersOf } from './lists.js';
import type { Styles } from './styles.js';
import { gridOf, isTable } from './table-grid.js';
import { tableMarkdown } from './tables.js';
import type { Visibility } from './visibility.js';

const BLOCK =
  /^(address|article|aside|blockquote|caption|center|dd|details|dialog|div|dl|dt|fieldset|figcaption|figure|footer|form|header|hgroup|hr|legend|li|main|p|search|section)$/;
const FRAME = /^(iframe|frame|embed|object)$/;
const UNSEEN = /[^\P{Cc}\s]|[\u00ad\u200b\ufeff\ufdd0-\ufdd2]/gu;
// Unicode keeps these three for a program's own use.
/** A space that survives when the rest are collapsed. */
const KEPT_SPACE = '\ufdd0';
/** A line on which a disclosure ends, and the heading from before it applies again. */
const END_OF_DETAILS = '\ufdd1';
/** Before text that would be taken for Markdown, should it turn out to start a line. */
const ESCAPE = '\ufdd2';

/** What an element's content inherits. */
interface Context {
  inContent: boolean;
  isStruck?: boolean;
  keepsLines?: boolean;
  inCode?: boolean;
}

/** Writes what a browser draws of a page as Markdown. */
export class PageWriter {
  /** The frames that were met in the content. */
  readonly frames: Element[] = [];
  readonly #styles: Styles;
  readonly #visibility: Visibility;

  constructor(styles: Styles, visibility: Visibility) {
    this.#styles = styles;
    this.#visibility = visibility;
  }

  write(parent: ParentNode, inContent: boolean): string {
    return tidy(this.#children(parent, { inContent }));
  }

  #children(parent: ParentNode, context: Context, joint = ''): string {
    return parent.children.map((child) => this.#node(child, context)).join(joint);
  }

  #shows(element: Element, { inContent }: Context): boolean {
    return !this.#visibility.hides(element) && !isFurniture(element, inContent);
  }

  #node(node: AnyNode, outer: Context): string {
    if (isText(node)) return textOf(node.data, outer);
    if (isDocument(node)) return this.#children(node, outer);
    if (!isTag(node) || !this.#shows(node, outer)) return '';
    const { name, attribs } = node;
    if (FRAME.test(name)) this.frames.push(node);
    if (name === 'iframe') return '';
    if (name === 'br') return '\n';

    const context = this.#within(node, outer);
    const words = wordsFor(node);
    if (words !== undefined) return words.trim() && ` ${textOf(words, context)} `;
    if (context.inCode) return this.#children(node, context) + (name === 'div' ? '\n' : '');
    if (/^(pre|xmp|listing|plaintext)$/.test(name)) return code(this.#children(node, { ...context, inCode: true }));
    if (isTable(node)) return block(this.#table(node, context));
    if (/^(ol|ul|menu)$/.test(name)) return block(this.#list(node, context));
    if (name === 'ruby') return this.#ruby(node, context);

    const { display = '', 'vertical-align': position = name === 'sup' ? 'super' : name } = this.#styles.of(node);
    const inner = this.#children(node, context, /flex|grid|table-row$/.test(display) ? ' ' : '');
    // An icon says what it means in a label.
    if (inner.trim() === '' && /^(i|span)$/.test(name))
      return textOf(attribs['aria-label'] ?? attribs.title ?? inner, context);
    if (position === 'super' || position === 'sub') return scripted(inner, position);
    return shaped(node, inner, display);
  }

  #within(element: Element, outer: Context): Context {
    const { 'text-decoration': decoration, 'white-space': spacing } = this.#styles.of(element);
    const { name } = element;
    return {
      inCode: outer.inCode,
      inContent: outer.inContent || name === 'article' || name === 'section',
      isStruck: outer.isStruck || /^(del|s|strike)$/.test(name) || decoration?.includes('line-through'),
      keepsLines: spacing ? /^(pre|break-spaces)/.test(spacing) : outer.keepsLines || name === 'textarea',
    };
  }

  #table(table: Element, context: Context): string {
    const shows = (element: Element): boolean => this.#shows(element, context);
    const grid = gridOf(table, shows);
    if (grid.length === 0) return this.#children(table, context);
    const contents = new Map<Element, string>();
    for (const cell of grid.flatMap(({ slots }) => slots)) {
      if (!cell || contents.has(cell)) continue;
      const inRow = cell.parent && isTag(cell.parent) ? this.#within(cell.parent, context) : context;
      contents.set(cell, collapsed(this.#children(cell, this.#within(cell, inRow))).replaceAll(END_OF_DETAILS, ''));
    }
    const caption = table.children.find((child) => isTag(child) && child.name === 'caption');
    return tableMarkdown(table, caption ? oneLine(this.#node(caption, context)) : '', grid, contents);
  }

  #list(list: Element, context: Context): string {
    const items = list.children.filter(isTag).filter((child) => child.name === 'li' && this.#shows(child, context));
    const markers = markersOf(list, items, this.#styles.of(list)['list-style']);
    const markerOf = new Map<AnyNode, string | undefined>(items.map((item, at) => [item, markers[at]]));
    return list.children
      .map((child) => {
        const content = collapsed(this.#node(child, context));
        const marker = markerOf.get(child);
        return content && `${marker ? listItem(marker, content) : content}\n`;
      })
      .join('');
  }

  /** The reading follows the whole word, so that a search still finds the word. */
  #ruby(ruby: Element, context: Context): string {
    const isReading = (node: AnyNode): boolean => isTag(node) && node.name === 'rt';
    const word = ruby.children.map((child) => (isReading(child) ? '' : this.#node(child, context))).join('');
    const reading = oneLine(textContent(findAll(isReading, ruby.children)));
    return reading ? `${word}(${reading})` : word;
  }
}

function textOf(data: string, { inCode, keepsLines, isStruck }: Context): string {
  const seen = data.replace(UNSEEN, '');
  const text = inCode ? seen : literal(seen.replace(keepsLines ? /[^\S\n]+/g : /\s+/g, ' '), ESCAPE);
  return isStruck ? struck(text) : text;
}

function shaped({ name, attribs }: Element, inner: string, display: string): string {
  // The summary of a disclosure is usually a question, and the rest its answer.
  const level =
    name === 'summary' ? '6' : attribs.role === 'heading' ? attribs['aria-level'] : /^h(\d)$/.exec(name)?.[1];
  if (level && /^[1-6]$/.test(level)) {
    const heading = oneLine(inner).replace(/^#+ | ?\ufdd2?((?<!\w)#|¶)$/g, '');
    return heading && block(`${'#'.repeat(Number(level))} ${heading}`);
  }
  if (name === 'details') return block(`${inner}\n\n${END_OF_DETAILS}`);
  // A term stays in one paragraph with the start of its definition.
  if (name === 'dt') return inner.trim() && `\n\n${inner.trim().replace(/(?<![:?：？])$/, ':')}${KEPT_SPACE}`;
  if (name === 'dd') return /^(#+ |```|\| |- |1\. )/.test(inner.trim()) ? block(inner) : `${inner.trim()}\n`;
  if (name === 'q') return `“${inner}”`;
  if (/^(button|textarea|td|th)$/.test(name) || /^(inline-|table-cell)/.test(display)) return ` ${inner} `;
  if (display === 'inline') return inner;
  return BLOCK.test(name) || /^(block|flex|grid|list-item|table)/.test(display) ? block(inner) : inner;
}

function listItem(marker: string, content: string): string {
  if (/^#+ /.test(content)) return block(marker === '-' ? content : content.replace(' ', ` ${marker} `));
  const indent = KEPT_SPACE.repeat(marker.length + 1);
  const lines = content.replace(/\n\n(?=(-|\w+\.) )/g, '\n').replace(/\n(?!#+ |\n|\ufdd1)/g, `\n${indent}`);
  return `${marker}${/^(```|\| )/.test(content) ? `\n${indent}` : ' '}${lines}`;
}

function code(source: string): string {
  const text = source.replace(/^\s*\n/, '').trimEnd();
  const longest = text.match(/`{3,}/g)?.reduce((most, { length }) => Math.max(most, length), 0) ?? 2;
  const fence = '`'.repeat(longest + 1);
  return text && block(`${fence}\n${text.replace(/[ \u00a0]/g, KEPT_SPACE)}\n${fence}`);
}

function block(text: string): string {
  return `\n\n${text.trim()}\n\n`;
}

function collapsed(markdown: string): string {
  return markdown
    .replace(/ {2,}/g, ' ')
    .replace(/:\ufdd0 ?/g, ': ')
    .replace(/^ | $/gm, '')
    .replace(/(?<=[^~\n\ufdd0])~~( ?)~~(?=[^~\n])/g, '$1')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

function tidy(markdown: string): string {
  let heading = '';
  const blocks = collapsed(markdown).split('\n\n');
  const resumed = blocks.map((text, at) => {
    if (/^#{1,5} [^\n]+$/.test(text)) heading = text;
    if (text !== END_OF_DETAILS) return text;
    return /^(#+ |\ufdd1)/.test(blocks[at + 1] ?? '# ') ? '' : heading;
  });
  return resumed
    .filter(Boolean)
    .join('\n\n')
    .replaceAll(END_OF_DETAILS, '')
    .replaceAll(KEPT_SPACE, ' ')
    .replace(/^( *)\ufdd2/gm, '$1\\')
    .replaceAll(ESCAPE, '')
    .normalize('NFC');
}
