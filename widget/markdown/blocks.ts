import { Inline } from './inline.js';
import { add, addCodeBlock, addText, GROUP_BLOCKS, GROUP_CHARS, GROUP_LINES, type MarkdownOptions } from './nodes.js';
import { startsTable, Table } from './table.js';

const MAX_NESTING = 12;
/** A line that so far holds only marks, or that must be whole to be understood. */
const UNDECIDED = /^[\s>*+_#`~|:.)\d-]*(?:\[[ xX]?\]?)?$|^[\s>*+.)\d-]*(?:```|~~~|\|)/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^ *(?:[-*+]|(\d{1,9})[.)]) +/;
const RULE = /^ *([-*_])(?: *\1){2,} *$/;
const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6}) +/;
const TASK = /^\[([ xX])\] /;
/** An answer sits inside someone else's page, so its headings start below that page's own. */
const HEADINGS = ['h3', 'h3', 'h4', 'h5', 'h6', 'h6'] as const;

/** The whole answer, an open quote, or an open list item with the indent of its text. */
interface Container {
  element: HTMLElement;
  /** Takes the blocks, once the element has had its fill. */
  group?: HTMLElement;
  indent?: number;
}
interface Code {
  element: HTMLElement;
  fence: string;
  indent: number;
  lines: number;
}
interface Header {
  text: string;
  held: boolean;
  from: number;
}
type Writer = (text: string, done: boolean) => void;

/** Turns lines into blocks. A line is placed as soon as its kind is certain, and never moves afterwards. */
export class Blocks {
  readonly #containers: Container[] = [];
  #paragraph?: HTMLElement;
  #table?: Table;
  #code?: Code;
  /** The line before, which a row of dashes would turn into the head of a table. Held back if it starts with a pipe. */
  #header?: Header;
  #line = '';
  #writer?: Writer;
  readonly #answer: Container;
  readonly #options: MarkdownOptions;

  constructor(root: HTMLElement, options: MarkdownOptions) {
    this.#options = options;
    this.#answer = { element: root };
  }

  write(text: string): void {
    const pieces = text.replace(/\r/g, '').split('\n');
    for (const [index, piece] of pieces.entries()) this.#extendLine(piece, index < pieces.length - 1);
  }

  end(): void {
    if (this.#line || this.#writer) this.#extendLine('', true);
    this.#closeLeaf();
  }

  #extendLine(piece: string, done: boolean): void {
    if (this.#writer) this.#writer(piece, done);
    else {
      this.#line += piece;
      if (done || !(this.#table || UNDECIDED.test(this.#line))) this.#place(this.#line, done);
    }
    if (done) this.#writer = undefined;
    if (done || this.#writer) this.#line = '';
  }

  /** Where the last block went. */
  #current(): HTMLElement {
    const { element, group } = this.#containers.at(-1) ?? this.#answer;
    return group ?? element;
  }

  /** Where the next block goes. */
  #parent(): HTMLElement {
    return this.#current().childElementCount < GROUP_BLOCKS ? this.#current() : this.#startGroup('prose group');
  }

  /** Where the rest of a block goes that has grown too long. */
  #carryOn(): HTMLElement {
    return this.#startGroup('prose group continued');
  }

  #startGroup(className: string): HTMLElement {
    const container = this.#containers.at(-1) ?? this.#answer;
    container.group = Object.assign(add(container.element, 'div'), { className });
    return container.group;
  }

  #place(line: string, done: boolean): void {
    const [kept, inner] = this.#enterContainers(
      this.#code ? line : line.replace(/^\t+/, (tabs) => '    '.repeat(tabs.length)),
    );
    if (kept < this.#containers.length) {
      this.#closeLeaf();
      this.#containers.length = kept;
    }
    if (this.#code) this.#placeCode(this.#code, inner, done);
    else if (this.#header && startsTable(this.#header.text, inner)) this.#openTable(this.#header, inner);
    else if (this.#table && inner.includes('|')) this.#table.addRow(inner, () => this.#carryOn());
    else this.#placeLeaf(this.#openContainers(inner), done);
  }

  /** How many open containers the line continues, and what is left of it. Models indent by two where three are due. */
  #enterContainers(line: string): [number, string] {
    let rest = line;
    for (const [index, { indent }] of this.#containers.entries()) {
      const spaces = rest.search(/[^ ]|$/);
      if (indent === undefined ? !QUOTE.test(rest) : spaces < 2 && rest.trim() && !this.#code) return [index, rest];
      rest = indent === undefined ? rest.replace(QUOTE, '') : rest.slice(Math.min(spaces, indent));
    }
    return [this.#containers.length, rest];
  }

  #openContainers(line: string): string {
    let rest = line;
    while (this.#containers.length < MAX_NESTING && !RULE.test(rest)) {
      const quote = QUOTE.exec(rest);
      const mark = quote ?? ITEM.exec(rest);
      if (!mark) break;
      this.#closeLeaf();
      rest = rest.slice(mark[0].length);
      if (quote) this.#containers.push({ element: add(this.#parent(), 'blockquote') });
      else {
        this.#containers.push({ element: this.#addItem(mark[1]), indent: mark[0].length });
        rest = rest.replace(TASK, (_, tick) => (tick === ' ' ? '\u2610 ' : '\u2611 '));
      }
    }
    return rest;
  }

  #addItem(number: string | undefined): HTMLElement {
    const tag = number ? 'ol' : 'ul';
    const last = this.#current().lastChild;
    let start = Number(number ?? 1);
    if (last instanceof HTMLElement && last.localName === tag) {
      if (last.childElementCount < GROUP_LINES) return add(last, 'li');
      if (last instanceof HTMLOListElement) start = last.start + GROUP_LINES;
      this.#carryOn();
    }
    const list = add(this.#parent(), tag);
    if (start !== 1) list.setAttribute('start', `${start}`);
    return add(list, 'li');
  }

  #placeLeaf(line: string, done: boolean): void {
    const fence = FENCE.exec(line);
    const heading = HEADING.exec(line);
    if (!fence && !heading && line.trim() && !RULE.test(line)) {
      this.#placeText(line.trimStart(), done);
      return;
    }
    this.#closeLeaf();
    if (fence) {
      const [, indent = '', mark = ''] = fence;
      this.#code = {
        element: addCodeBlock(this.#parent(), this.#options),
        fence: mark,
        indent: indent.length,
        lines: 0,
      };
    } else if (heading) {
      const inline = new Inline(add(this.#parent(), HEADINGS[(heading[1]?.length ?? 1) - 1] ?? 'h6'), this.#options);
      this.#start((text, ended) => inline.write(text, ended), line.slice(heading[0].length), done);
    } else if (line.trim()) add(this.#parent(), 'hr');
  }

  #placeText(line: string, done: boolean): void {
    this.#releaseHeader();
    this.#table = undefined;
    if (line[0] === '|') {
      this.#header = { text: line, held: true, from: 0 };
      return;
    }
    const inline = this.#nextLine();
    // The line begins with its break, if it has one.
    const header = { text: '', held: false, from: Math.max(0, (this.#paragraph?.childNodes.length ?? 0) - 1) };
    this.#header = header;
    const writer: Writer = (text, ended) => {
      header.text += text;
      inline.write(text, ended);
    };
    this.#start(writer, line, done);
  }

  #placeCode(code: Code, line: string, done: boolean): void {
    if (line.trim().startsWith(code.fence) && /^(?:`+|~+)$/.test(line.trim())) {
      this.#code = undefined;
      return;
    }
    const text = line.slice(Math.min(code.indent, line.search(/[^ ]|$/)));
    const newest = (): Element => code.element.lastElementChild ?? code.element;
    if (code.lines > 0) addText(newest(), '\n');
    if (code.lines > 0 && code.lines % GROUP_LINES === 0) add(code.element, 'div');
    code.lines++;
    this.#start((more) => addText(newest(), more), text, done);
  }

  #start(writer: Writer, text: string, done: boolean): void {
    this.#writer = writer;
    writer(text, done);
  }

  /** In a chat, a single line break is meant. */
  #nextLine(): Inline {
    const split = (): HTMLElement => {
      this.#header = undefined;
      this.#paragraph = add(this.#carryOn(), 'p');
      return this.#paragraph;
    };
    if (this.#paragraph && this.#paragraph.textContent.length > GROUP_CHARS) split();
    else if (this.#paragraph) add(this.#paragraph, 'br');
    this.#paragraph ??= add(this.#parent(), 'p');
    return new Inline(this.#paragraph, this.#options, 0, split);
  }

  #openTable(header: Header, dashes: string): void {
    if (!header.held) {
      for (const node of [...(this.#paragraph?.childNodes ?? [])].slice(header.from)) node.remove();
      if (!header.from) this.#paragraph?.remove();
    }
    this.#header = undefined;
    this.#closeLeaf();
    this.#table = new Table(this.#parent(), header.text, dashes, this.#options);
  }

  #releaseHeader(): void {
    if (this.#header?.held) this.#nextLine().write(this.#header.text, true);
    this.#header = undefined;
  }

  #closeLeaf(): void {
    this.#releaseHeader();
    this.#paragraph = undefined;
    this.#table = undefined;
    this.#code = undefined;
  }
}
