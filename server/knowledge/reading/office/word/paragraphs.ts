import type { Element, ParentNode } from 'domhandler';
import { append, prependChild, removeElement, textContent } from 'domutils';
import { integer, OWN_MARKER } from '../../html/lists.js';
import { oneLine } from '../../markup.js';
import type { Numbering } from './numbering.js';
import { inherited, type Styles } from './styles.js';
import { child, descendants, element, textRun, valueAt } from './xml.js';

/** How Mammoth writes the styles that `settleParagraphs` leaves. */
export const STYLE_MAP = [
  ...[1, 2, 3, 4, 5, 6].map((level) => `p.FoyerHeading${level} => h${level}:fresh`),
  ...Array.from({ length: 9 }, (_, depth) => `p.FoyerItem${depth} => ${'ul > li > '.repeat(depth)}ul > li:fresh`),
  'r.FoyerLabel => data:fresh',
];

/** Gives each paragraph the one style that says what it is, and its number as text. Returns the title, if there is one. */
export function settleParagraphs(document: ParentNode, styles: Styles, numbering: Numbering): string | undefined {
  const titles: string[] = [];
  const chapters: string[] = [];
  /** The levels of the items that the next one may stand under. */
  let open: number[] = [];
  for (const paragraph of descendants(document, 'w:p')) {
    if (child(paragraph, 'w:pPr', 'w:rPr', 'w:del')) continue;
    const holders = styles.ofParagraph(paragraph);
    const names = holders.map((holder) => valueAt(holder, 'w:name')?.toLowerCase() ?? '');
    const item = numbering.next(paragraph);
    const text = oneLine(textContent(descendants(paragraph, 'w:t')));
    // A table of contents is navigation, and would match every question that its headings do.
    if (/^(toc \d|toc heading|contents (\d|heading))$/.test(names[1] ?? '')) {
      removeElement(paragraph);
      continue;
    }
    const isTitle = names[1] === 'title';
    const level = isTitle ? 1 : headingLevel(holders, names, text);
    if (text !== '' && level === 1) (isTitle ? titles : chapters).push(text);

    const isItem = item && !level && text !== '';
    // The built-in style "List Bullet 2" is a list of its own, which only stands further in.
    const depth = item?.level || Number(/^list \w+ (\d)$/.exec(names[1] ?? '')?.[1] ?? 1) - 1;
    if (isItem) open = [...open.filter((above) => above < depth), depth];
    else if (text !== '') open = [];
    const style = level ? `FoyerHeading${level}` : isItem ? `FoyerItem${open.length - 1}` : 'Normal';
    const own = child(paragraph, 'w:pPr');
    if (own) removeElement(own);
    const properties = element('w:pPr', undefined, element('w:pStyle', style));
    prependChild(paragraph, properties);
    // A number alone is kept in a table, whose first column it often is.
    if (item?.label && isItem) append(properties, textRun(item.label, 'FoyerLabel'));
    else if (item?.label) append(properties, textRun(`${item.label} `));
  }
  return titles[0] ?? (chapters.length === 1 ? chapters[0] : undefined);
}

/** Moves each item's label to where the reader of pages looks for it. */
export function withMarkers(html: string): string {
  return html.replace(/<li><data>([^<]*)<\/data>/g, (_, label: string) => {
    return `<li ${OWN_MARKER}="${label.replaceAll('"', '&quot;')}">`;
  });
}

/** Contracts give whole clauses a heading's style, for its numbers. */
const MAX_HEADING_CHARS = 150;

function headingLevel(holders: Element[], names: string[], text: string): number | undefined {
  if (text.length > MAX_HEADING_CHARS) return undefined;
  const outline = integer(inherited(holders, 'w:pPr', 'w:outlineLvl')?.attribs['w:val']);
  const named = /^heading ?(\d)$/i.exec(names[1] ?? valueAt(holders[0], 'w:pPr', 'w:pStyle') ?? '')?.[1];
  const level = outline === undefined ? integer(named) : outline + 1;
  return level && level > 0 && level <= 9 ? Math.min(level, 6) : undefined;
}
