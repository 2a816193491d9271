import type { Document, Element } from 'domhandler';
import { integer, spelled } from '../../html/lists.js';
import { inherited, type Styles } from './styles.js';
import { child, childrenNamed, descendants, isOn, valueAt } from './xml.js';

const LEVELS = 9;
const SPELLINGS = new Map([
  ['lowerLetter', 'lower-alpha'],
  ['upperLetter', 'upper-alpha'],
  ['lowerRoman', 'lower-roman'],
  ['upperRoman', 'upper-roman'],
]);

export interface ListItem {
  /** From 0. */
  level: number;
  /** Such as "3.2" or "(a)". Empty for a bullet. */
  label: string;
}

/** Counts paragraphs as Word does. The file holds no numbers, and a text that says "see 3.2" needs them. */
export class Numbering {
  readonly #styles: Styles;
  readonly #lists: Map<string | undefined, Element>;
  readonly #schemes: Map<string | undefined, Element>;
  /** Lists of one scheme count on from one another. */
  readonly #counts = new Map<Element, number[]>();
  readonly #restarted = new Set<Element>();

  constructor(numbering: Document, styles: Styles) {
    const by = (name: string, key: string): Map<string | undefined, Element> =>
      new Map(descendants(numbering, name).map((one) => [one.attribs[key], one]));
    this.#styles = styles;
    this.#lists = by('w:num', 'w:numId');
    this.#schemes = by('w:abstractNum', 'w:abstractNumId');
  }

  /** Call it once for each paragraph, in order. */
  next(paragraph: Element): ListItem | undefined {
    const holders = this.#styles.ofParagraph(paragraph);
    const list = this.#listOf(holders);
    const scheme = list && this.#schemeOf(list);
    if (!list || !scheme) return undefined;
    const level = levelOf(holders, scheme);
    const overrideAt = (at: number): Element | undefined => atLevel(list, 'w:lvlOverride', at);
    const ruleAt = (at: number): Element | undefined => child(overrideAt(at), 'w:lvl') ?? atLevel(scheme, 'w:lvl', at);
    const startAt = (at: number): number =>
      integer(valueAt(overrideAt(at), 'w:startOverride') ?? valueAt(ruleAt(at), 'w:start')) ?? 1;

    const counts = this.#counts.get(scheme) ?? [];
    this.#counts.set(scheme, counts);
    const restart = child(overrideAt(level), 'w:startOverride');
    const last = restart && !this.#restarted.has(restart) ? undefined : counts[level];
    if (restart) this.#restarted.add(restart);
    for (let above = 0; above < level; above++) counts[above] ??= startAt(above);
    counts[level] = last === undefined ? startAt(level) : last + 1;
    for (let below = level + 1; below < LEVELS; below++)
      if (valueAt(ruleAt(below), 'w:lvlRestart') !== '0') delete counts[below];

    const rule = ruleAt(level);
    if (valueAt(rule, 'w:numFmt') === 'bullet') return { level, label: '' };
    const label = (valueAt(rule, 'w:lvlText') ?? '').replace(/%(\d)/g, (_, digit: string) => {
      const at = Number(digit) - 1;
      const format = isOn(child(rule, 'w:isLgl')) ? 'decimal' : valueAt(ruleAt(at), 'w:numFmt');
      return written(counts[at] ?? startAt(at), format);
    });
    return label.trim() === '' ? undefined : { level, label: label.trim() };
  }

  #listOf(holders: Element[]): Element | undefined {
    return this.#lists.get(inherited(holders, 'w:pPr', 'w:numPr', 'w:numId')?.attribs['w:val'] ?? '');
  }

  /** A scheme may only point to that of a list style. */
  #schemeOf(list: Element): Element | undefined {
    const scheme = this.#schemes.get(valueAt(list, 'w:abstractNumId'));
    const linked = this.#listOf(this.#styles.lineage(valueAt(scheme, 'w:numStyleLink')));
    return linked ? this.#schemes.get(valueAt(linked, 'w:abstractNumId')) : scheme;
  }
}

function levelOf(holders: Element[], scheme: Element): number {
  const ofStyle = childrenNamed(scheme, 'w:lvl').find((rule) => {
    const style = valueAt(rule, 'w:pStyle');
    return style !== undefined && style === holders[1]?.attribs['w:styleId'];
  });
  const named = inherited(holders, 'w:pPr', 'w:numPr', 'w:ilvl')?.attribs['w:val'] ?? ofStyle?.attribs['w:ilvl'];
  return Math.min(Math.max(integer(named) ?? 0, 0), LEVELS - 1);
}

function atLevel(parent: Element, name: string, level: number): Element | undefined {
  return childrenNamed(parent, name).find(({ attribs }) => Number(attribs['w:ilvl'] ?? 0) === level);
}

function written(count: number, format = ''): string {
  if (format === 'none') return '';
  if (format === 'decimalZero') return String(count).padStart(2, '0');
  const style = SPELLINGS.get(format) ?? '';
  // After z, Word goes on with aa, bb and cc.
  const isRepeated = style.endsWith('alpha') && count > 26 && count <= 780;
  return isRepeated ? spelled(((count - 1) % 26) + 1, style).repeat(Math.ceil(count / 26)) : spelled(count, style);
}
