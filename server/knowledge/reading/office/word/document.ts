import type { Document } from 'domhandler';
import { getOuterHTML } from 'domutils';
import mammoth from 'mammoth';
import { readFragment } from '../../html/page.js';
import type { Reading } from '../../reading.js';
import { type Parts, parseXml, repack } from '../archive.js';
import { Numbering } from './numbering.js';
import { STYLE_MAP, settleParagraphs, withMarkers } from './paragraphs.js';
import { inlineNotes, settleRuns } from './runs.js';
import { Styles } from './styles.js';
import { settleTables } from './tables.js';
import { descendants } from './xml.js';

/** What Word shows and the document's own part does not hold. */
const UNREAD = [
  ['c:chart', 'a chart'],
  ['dgm:relIds', 'a SmartArt diagram'],
  ['o:OLEObject', 'an embedded file'],
  ['w:altChunk', 'imported content'],
] as const;

/**
 * Mammoth turns a document into a page, which is read as any other. It goes by what a document means rather than by
 * how it looks, so what Word works out on the screen is written into the document first.
 */
export async function readWord(parts: Parts): Promise<Reading> {
  // Word on the web calls it document2.xml.
  const pathOf = (name: string): string =>
    [...parts.keys()].find((path) => new RegExp(`^word/${name}\\d*\\.xml$`).test(path)) ?? '';
  const part = (name: string): Document => parseXml(parts.get(pathOf(name)));
  const document = part('document');
  const notes = [part('footnotes'), part('endnotes')];
  const styles = new Styles(part('styles'));
  // The parser would close what a file that is cut short leaves open.
  if (!/<\/(\w+:)?document>\s*$/.test(parts.get(pathOf('document'))?.slice(-1000) ?? '')) throw new Error('Cut short');

  for (const one of [document, ...notes]) settleRuns(one, styles);
  inlineNotes(document, notes);
  settleTables(document, styles);
  const title = settleParagraphs(document, styles, new Numbering(part('numbering'), styles));
  const warnings = UNREAD.filter(([name]) => descendants(document, name).length > 0).map(
    ([, what]) => `It holds ${what}, which is left out.`,
  );
  parts.set(pathOf('document'), getOuterHTML(document, { xmlMode: true }));

  const { value } = await mammoth.convertToHtml(
    { buffer: await repack(parts) },
    {
      styleMap: STYLE_MAP,
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    },
  );
  // On a page, a cell cannot reach from the head of a table into its body.
  return { format: 'docx', title, text: readFragment(withMarkers(value).replace(/<\/?t(head|body)>/g, '')), warnings };
}
