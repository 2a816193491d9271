import type { Document, Element } from 'domhandler';
import { child, descendants, valueAt } from './xml.js';

/** A document's named styles. */
export class Styles {
  readonly #byId: Map<string | undefined, Element>;

  constructor(styles: Document) {
    this.#byId = new Map(descendants(styles, 'w:style').map((style) => [style.attribs['w:styleId'], style]));
  }

  /** A style, and then those that it is based on. */
  lineage(id: string | undefined): Element[] {
    const styles: Element[] = [];
    let style = id === undefined ? undefined : this.#byId.get(id);
    while (style && !styles.includes(style)) {
      styles.push(style);
      style = this.#byId.get(valueAt(style, 'w:basedOn') ?? '');
    }
    return styles;
  }

  /** Where a paragraph's properties come from, the strongest first. */
  ofParagraph(paragraph: Element): Element[] {
    return [paragraph, ...this.lineage(valueAt(paragraph, 'w:pPr', 'w:pStyle'))];
  }

  /** The same for a run. A paragraph's own `w:rPr` is only that of its mark. */
  ofRun(run: Element, paragraph: Element): Element[] {
    return [run, ...this.lineage(valueAt(run, 'w:rPr', 'w:rStyle')), ...this.ofParagraph(paragraph).slice(1)];
  }
}

/** The property at `path` in the strongest of `holders` that has it. */
export function inherited(holders: Element[], ...path: string[]): Element | undefined {
  return child(
    holders.find((holder) => child(holder, ...path)),
    ...path,
  );
}
