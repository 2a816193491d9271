import { compile } from 'css-select';
import { type CssNode, generate, type List, parse } from 'css-tree';
import type { AnyNode, Element } from 'domhandler';
import { LRUCache } from 'lru-cache';

/** The properties that change what a page says. */
const PROPERTY = /^(display|visibility|white-space|vertical-align|text-decoration|list-style)(?:-line|-type)?$/;
const WINDOW_PIXELS = 1280;
const INLINE_RANK = 1e9;
const IMPORTANT_RANK = 1e10;
/** A part of a selector that holds only after a click or a hover. */
const STATE = /[.[-](open|opened|active|show|shown|expanded|visible|selected|in)\b|:(checked|target|hover|focus)/;
/** Utility classes whose sheet is mostly on another site. */
const DEFAULTS = '.line-through, .text-decoration-line-through { text-decoration: line-through }';

export type Style = Record<string, string | undefined>;

interface Declaration {
  property: string;
  value: string;
  important: boolean;
}

interface Rule {
  /** The id, class or tag that the selector's subject must have. */
  key: string;
  selector: string;
  matches?: (element: Element) => boolean;
  specificity: number;
  declarations: Declaration[];
}

/** A site's pages share their sheets. */
const parsed = new LRUCache<string, Rule[]>({ max: 32, memoMethod: (sheet) => rulesOf(sheet) });

/** The cascade of a page's style sheets, in a desktop window, for a few properties. Nothing is inherited here. */
export class Styles {
  readonly #rules = new Map<string, { rule: Rule; order: number }[]>();
  readonly #known = new Map<Element, Style>();

  constructor(sheets: string[]) {
    [DEFAULTS, ...sheets]
      .flatMap((sheet) => parsed.memo(sheet))
      .forEach((rule, order) => {
        const alike = this.#rules.get(rule.key) ?? [];
        alike.push({ rule, order });
        this.#rules.set(rule.key, alike);
      });
  }

  /** `text-decoration` and `list-style` also stand for their `-line` and `-type`. */
  of(element: Element): Style {
    const known = this.#known.get(element);
    if (known) return known;
    const rules: Pick<Rule, 'specificity' | 'declarations'>[] = this.#candidates(element).filter((rule) =>
      matches(rule, element),
    );
    const inline =
      element.attribs.style && parse(element.attribs.style, { context: 'declarationList', parseValue: false });
    if (inline && inline.type === 'DeclarationList') {
      rules.push({ specificity: INLINE_RANK, declarations: declarationsOf(inline.children) });
    }
    const ranked = rules
      .flatMap(({ specificity, declarations }) =>
        declarations.map((one) => ({ ...one, rank: specificity + (one.important ? IMPORTANT_RANK : 0) })),
      )
      .sort((one, other) => one.rank - other.rank);
    const style: Style = Object.fromEntries(ranked.map(({ property, value }) => [property, value]));
    if (ranked.length > 0) this.#known.set(element, style);
    return style;
  }

  /** Whether a rule for one of its classes shows the element once something is opened. */
  opens(element: Element): boolean {
    return this.#candidates(element).some(
      ({ key, selector, declarations }) =>
        key.startsWith('.') &&
        STATE.test(selector) &&
        declarations.some(
          ({ property, value }) => /^(display|visibility)$/.test(property) && !/none|hidden/.test(value),
        ),
    );
  }

  #candidates({ name, attribs }: Element): Rule[] {
    const classes = attribs.class?.split(/\s+/).map((one) => `.${one}`) ?? [];
    return ['*', name, `#${attribs.id ?? ''}`, ...classes]
      .flatMap((key) => this.#rules.get(key) ?? [])
      .sort((one, other) => one.order - other.order)
      .map(({ rule }) => rule);
  }
}

export function appliesOnScreen(media = ''): boolean {
  return media.split(',').some((query) => {
    if (/\bprint\b|speech|portrait|coarse|hover:\s*none|reduce|dark|forced/i.test(query))
      return /^\s*not\b/i.test(query);
    const bounds = [...query.matchAll(/(?:(min|max)-(?:device-)?width\s*:|width\s*([<>])=?)\s*([\d.]+)(r?em)?/gi)];
    const holds = bounds.every(([, word, sign, number, em]) => {
      const pixels = Number(number) * (em ? 16 : 1);
      return word === 'min' || sign === '>' ? WINDOW_PIXELS >= pixels : WINDOW_PIXELS <= pixels;
    });
    return holds !== /^\s*not\b/i.test(query);
  });
}

function matches(rule: Rule, element: Element): boolean {
  try {
    rule.matches ??= compile<AnyNode, Element>(rule.selector, { cacheResults: false });
  } catch {
    // A pseudo-element, or a state that a page at rest is never in.
    rule.matches = () => false;
  }
  return rule.matches(element);
}

function rulesOf(sheet: string): Rule[] {
  const rules: Rule[] = [];
  const visit = (node: CssNode): void => {
    if (node.type === 'StyleSheet') node.children.forEach(visit);
    else if (node.type === 'Atrule') {
      const isOn = node.name === 'media' && appliesOnScreen(node.prelude ? generate(node.prelude) : '');
      if (isOn || node.name === 'layer' || node.name === 'supports') node.block?.children.forEach(visit);
    } else if (node.type === 'Rule' && node.prelude.type === 'SelectorList') {
      const declarations = declarationsOf(node.block.children);
      for (const selector of declarations.length > 0 ? node.prelude.children : []) {
        if (selector.type !== 'Selector') continue;
        rules.push({ ...weigh(selector.children), selector: generate(selector), declarations });
      }
    }
  };
  visit(parse(sheet, { parseValue: false, parseAtrulePrelude: false }));
  return rules;
}

function weigh(parts: List<CssNode>): Pick<Rule, 'key' | 'specificity'> {
  let key = '*';
  let specificity = 0;
  for (const part of parts) {
    if (part.type === 'Combinator') key = '*';
    else if (part.type === 'IdSelector') specificity += 1e6;
    else if (part.type === 'TypeSelector') specificity += part.name === '*' ? 0 : 1;
    else if (part.type !== 'PseudoClassSelector' || part.name !== 'where') specificity += 1e3;

    if (part.type === 'TypeSelector') key = part.name.toLowerCase();
    else if (key.startsWith('.')) continue;
    else if (part.type === 'ClassSelector') key = `.${part.name.replace(/\\(\W)/g, '$1')}`;
    else if (part.type === 'IdSelector') key = `#${part.name}`;
  }
  return { key, specificity };
}

function declarationsOf(nodes: List<CssNode>): Declaration[] {
  return nodes.toArray().flatMap((node) => {
    const property = node.type === 'Declaration' && PROPERTY.exec(node.property.toLowerCase())?.[1];
    return property
      ? [{ property, value: generate(node.value).trim().toLowerCase(), important: !!node.important }]
      : [];
  });
}
