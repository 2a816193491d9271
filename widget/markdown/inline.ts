import { add, addLink, addText, GROUP_CHARS, type MarkdownOptions } from './nodes.js';
import { safeUrl } from './safe-url.js';

/** The longest span, in characters. A mark that is not closed by then is text, which bounds the work of a delta. */
const REACH = 2000;
/** The end of a growing line may be the start of a mark, of which `https://` is the longest. */
const MARK_LENGTH = 8;
const MAX_DEPTH = 5;

const MARK = /[\\`*_~[<&]|!\[|https?:\/\//;
const SENTENCE_END = /[.!?\u061f\u0964](?= )|[\u3002\uff01\uff1f]/;
const ESCAPE = /^\\([!-/:-@[-`{-~])/;
const CODE = /^(`+)([^`]|[^`].*?[^`])\1(?!`)/;
const LINK = /^(!?)\[((?:\\.|[^[\]\\]|\[[^[\]]*\])*)\]\( *<?((?:[^\s()<>]|\([^\s()]*\))*)>?(?: +"[^"]*")? *\)/;
const LINK_SO_FAR = /^!?\[(?:\\.|[^[\]\\]|\[[^[\]]*\]?)*(?:\\|\](?:\(.*)?)?$/;
const CITATION = /^\[\d[\d, ]*\](?!\()/;
const ANGLED = /^<(?:br ?\/?|((?:https?|mailto|tel):[^\s<>]+))>/;
const ADDRESS = /^https?:\/\/[^\s<>`"\u3000-\u303f\uff00-\uff65]+/;
const ENTITY = /^&(amp|lt|gt|quot|nbsp|#39);/;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', nbsp: '\u00a0', '#39': "'" };
const EMPHASES: [pattern: RegExp, ...tags: ('strong' | 'em' | 'del')[]][] = [
  [/^\*\*\*([^\s*](?:[^*]*?[^\s*])??)\*\*\*/, 'strong', 'em'],
  [/^\*\*(\S(?:.*?\S)??)\*\*(?!\*)/, 'strong'],
  [/^\*(?![\s*])((?:\*\*[^*]+\*\*|[^*])*?(?:\*\*[^*]+\*\*|[^\s*]))\*(?!\*)/, 'em'],
  [/^__([^\s_](?:.*?\S)??)__(?![\p{L}\p{N}_])/u, 'strong'],
  [/^_([^\s_](?:.*?[^\s_])??)_(?![\p{L}\p{N}_])/u, 'em'],
  [/^~~(\S(?:.*?\S)??)~~/, 'del'],
];

interface Span {
  length: number;
  draw(parent: HTMLElement): void;
}

/** One line of text. What more text cannot change is drawn once; only the unsettled end is drawn again. */
export class Inline {
  #rest = '';
  #previous = '';
  #draft?: HTMLElement;
  /** How many more characters `parent` takes before the line looks for a place to split. */
  #room = GROUP_CHARS;
  #parent: HTMLElement;
  readonly #options: MarkdownOptions;
  readonly #depth: number;
  readonly #split: (() => HTMLElement) | undefined;

  /** With `split`, a very long line goes on in the element that it gives, after the end of a sentence. */
  constructor(parent: HTMLElement, options: MarkdownOptions, depth = 0, split?: () => HTMLElement) {
    this.#parent = parent;
    this.#options = options;
    this.#depth = depth;
    this.#split = split;
  }

  write(text: string, done: boolean): void {
    this.#draft?.remove();
    this.#rest += text;
    while (this.#rest && this.#settle(done));
    if (this.#rest) this.#drawDraft();
  }

  /** Draws the next piece for good, unless it depends on text that is still to come. */
  #settle(done: boolean): boolean {
    const ahead = this.#rest.slice(0, REACH);
    const final = done || this.#rest.length > REACH;
    const mark = ahead.search(MARK);
    if (mark !== 0) {
      const end = done && ahead === this.#rest ? ahead.length : ahead.length - MARK_LENGTH;
      const length = mark > 0 ? mark : end;
      return length > 0 && this.#takeText(ahead, length);
    }
    const span = this.#spanAt(ahead);
    if (!final && (span ? this.#mayGrow(ahead, span) : this.#mayClose(ahead))) return false;
    return this.#take(span ?? plain(/^(?:`+|.)/.exec(ahead)?.[0] ?? ''));
  }

  #takeText(ahead: string, length: number): true {
    const from = Math.max(0, this.#room);
    const end = from + ahead.slice(from).search(SENTENCE_END) + 1;
    if (!this.#split || end === from || end > length) return this.#take(plain(ahead.slice(0, length)));
    this.#take(plain(ahead.slice(0, end)));
    this.#parent = this.#split();
    this.#room = GROUP_CHARS;
    return true;
  }

  #take(span: Span): true {
    this.#room -= span.length;
    span.draw(this.#parent);
    this.#previous = this.#rest.charAt(span.length - 1);
    this.#rest = this.#rest.slice(span.length);
    return true;
  }

  #mayGrow(ahead: string, span: Span): boolean {
    return (ADDRESS.exec(ahead)?.[0].length ?? span.length) === ahead.length;
  }

  #mayClose(ahead: string): boolean {
    if (/^!?\[/.test(ahead)) return LINK_SO_FAR.test(ahead);
    if (/^[*_~]/.test(ahead)) return this.#mayEmphasise(ahead) && !/^(?:([*_~])\1?\s|~[^~])/.test(ahead);
    return /^(?:`|\S*$|<br \/?$)/.test(ahead);
  }

  /** `order_id_x` and `2*3*4` are not emphasis. */
  #mayEmphasise(ahead: string): boolean {
    if (this.#depth >= MAX_DEPTH) return false;
    if (ahead[0] === '_') return !/[\p{L}\p{N}_]/u.test(this.#previous);
    return !(/^\*[^*]/.test(ahead) && /[\w*]/.test(this.#previous));
  }

  #spanAt(ahead: string): Span | undefined {
    const literal = ESCAPE.exec(ahead) ?? ENTITY.exec(ahead);
    if (literal) return plain(ENTITIES[literal[1] ?? ''] ?? literal[1] ?? '', literal[0].length);

    const code = CODE.exec(ahead);
    if (code) {
      const text = (code[2] ?? '').replace(/^ (.+) $/, '$1');
      return { length: code[0].length, draw: (parent) => addText(add(parent, 'code'), text) };
    }

    const link = this.#depth < MAX_DEPTH && LINK.exec(ahead);
    if (link) {
      const [whole, image, label = '', address = ''] = link;
      return { length: whole.length, draw: (parent) => this.#drawLink(parent, label, address, Boolean(image)) };
    }

    // `items[1]` cites nothing.
    const cited = !/\w/.test(this.#previous) && CITATION.exec(ahead);
    if (cited) return { length: cited[0].length, draw: (parent) => addText(add(parent, 'sup'), cited[0]) };

    const angled = ANGLED.exec(ahead);
    if (angled && !angled[1]) return { length: angled[0].length, draw: (parent) => add(parent, 'br') };
    const address = angled?.[1] ?? trimAddress(ADDRESS.exec(ahead)?.[0] ?? '');
    if (address) {
      return { length: angled?.[0].length ?? address.length, draw: (parent) => this.#drawLink(parent, '', address) };
    }

    for (const [pattern, ...tags] of this.#mayEmphasise(ahead) ? EMPHASES : []) {
      const found = pattern.exec(ahead);
      if (found) {
        const draw = (parent: HTMLElement): void => this.#nest(tags.reduce<HTMLElement>(add, parent), found[1] ?? '');
        return { length: found[0].length, draw };
      }
    }
    return undefined;
  }

  /** An image that is not allowed becomes a link to it; an address that is not safe leaves only its label. */
  #drawLink(parent: HTMLElement, label: string, address: string, image = false): void {
    const url = safeUrl(address);
    if (image && url?.protocol.startsWith('http') && this.#options.imageAllowed(url)) {
      Object.assign(add(parent, 'img'), { alt: label, loading: 'lazy', referrerPolicy: 'no-referrer', src: url.href });
      return;
    }
    const holder = url && !parent.closest('a') ? addLink(parent, url) : parent;
    if (label) this.#nest(holder, label);
    else addText(holder, address);
  }

  #nest(parent: HTMLElement, text: string): void {
    new Inline(parent, this.#options, this.#depth + 1).write(text, true);
  }

  /** Guesses how the line will end, so that marks and half-written addresses do not flash by. */
  #drawDraft(): void {
    const open = /^(?:\*\*|~~|`)(?=[^\s*`])/.exec(this.#rest)?.[0] ?? '';
    const text = this.#rest
      .replace(/!\[[^\]]*(?:\](?:\([^)]*)?)?$|\]\([^)]*$/, (half) => (half[0] === ']' ? ']()' : ''))
      .replace(/[\s*_~`\\]+$|[\ud800-\udbff]$/, '');
    this.#draft = add(this.#parent, 'span');
    const draft = new Inline(this.#draft, { ...this.#options, imageAllowed: () => false }, this.#depth);
    draft.#previous = this.#previous;
    draft.write(text.includes(open, open.length) ? text : text + open, true);
  }
}

function plain(text: string, length = text.length): Span {
  return { length, draw: (parent) => addText(parent, text) };
}

/** Leaves out the punctuation of the sentence around an address. */
function trimAddress(address: string): string {
  let end = address.length;
  const closers = address.includes('(') ? '' : ')';
  while (end > 0 && `.,;:!?'*_~]${closers}`.includes(address.charAt(end - 1))) end--;
  return address.slice(0, end);
}
