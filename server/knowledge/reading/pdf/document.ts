import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { definePDFJSModule, getDocumentProxy } from 'unpdf';
import { isRecord } from '../../../../shared/json.js';
import { shorten } from '../../../../shared/words.js';
import { openingHeading } from '../../chunker.js';
import { type Reading, unreadable } from '../reading.js';
import { drawingOf } from './drawing.js';
import { blocksOf } from './layout.js';
import type { PageText, Pdf } from './page.js';
import { markdownOf } from './paragraphs.js';
import { textOf } from './phrases.js';
import { withoutRunningLines } from './running-lines.js';

/** Reading a page's drawing doubles its cost, so lines through text are looked for on this many pages. */
const MAX_DRAWN_PAGES = 300;
/** A scan may carry a stamp or a page number as text. */
const MAX_STAMP_CHARS = 150;
/** To find a picture is to unpack it. Past this many, a page without text is taken for a scan unseen. */
const MAX_INSPECTED_PAGES = 8;

let loading: Promise<void> | undefined;

/** A PDF's text as Markdown, with a warning for the pages whose text cannot be had. */
export async function readPdf(bytes: Uint8Array): Promise<Reading> {
  loading ??= definePDFJSModule(loadPdfJs);
  await loading;
  try {
    return await withPdf(bytes, { maxImageSize: 0 }, async (pdf) => {
      const pages: PageText[] = [];
      for (let number = 1; number <= pdf.numPages; number++) pages.push(await pageText(pdf, number));
      const bodies = withoutRunningLines(pages);
      const text = markdownOf(bodies.map(blocksOf));
      const garbled = pages.flatMap(({ isGarbled }, at) => (isGarbled ? [at + 1] : []));
      if (!/\p{L}/u.test(text)) {
        const cause =
          garbled.length > 0 ? 'Its fonts do not name their letters' : 'It has no text, so it is probably scanned';
        return { format: 'pdf', text: '', blank: `${cause}. Run it through OCR first.` };
      }
      const lengths = bodies.map((phrases) => phrases.reduce((sum, phrase) => sum + phrase.text.length, 0));
      const warnings = [
        ...about(
          await scannedPages(bytes, lengths),
          'seems to be scanned, and was not read. Run the file through OCR.',
        ),
        ...about(garbled, 'is in a font that does not name its letters, and was not read. Run the file through OCR.'),
      ];
      if (pdf.numPages > MAX_DRAWN_PAGES) {
        warnings.push(
          `After page ${MAX_DRAWN_PAGES}, struck-out text is not marked and text in a broken font is not noticed. Split the file.`,
        );
      }
      const { info } = await pdf.getMetadata();
      if (isRecord(info) && info.IsXFAPresent && !info.IsAcroFormPresent) {
        warnings.push('Its XFA form was not read. Print it to a new PDF.');
      }
      return { format: 'pdf', title: declaredTitle(info) ?? openingHeading(text), text, warnings };
    });
  } catch (error) {
    if (error instanceof Error && error.name === 'PasswordException') {
      throw unreadable('It is encrypted. Save a copy without the password.');
    }
    throw unreadable('It is a corrupt PDF. Export it again.');
  }
}

/**
 * The build that comes with unpdf has no CMaps, and cannot list a page's drawing on Node 20. Through unpdf, this one
 * loads even where its optional native canvas was not installed.
 */
async function loadPdfJs(): Promise<unknown> {
  const load = (name: string): Promise<unknown> => import(`pdfjs-dist/legacy/build/${name}.min.mjs`);
  await load('pdf.worker');
  return load('pdf');
}

async function withPdf<Result>(
  bytes: Uint8Array,
  options: { maxImageSize?: number },
  use: (pdf: Pdf) => Promise<Result>,
): Promise<Result> {
  // The tables that Chinese, Japanese and Korean fonts name in place of their own.
  const cMapUrl = `${dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'))}/cmaps/`;
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { ...options, cMapUrl, cMapPacked: true, verbosity: 0 });
  try {
    return await use(pdf);
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function pageText(pdf: Pdf, number: number): Promise<PageText> {
  const page = await pdf.getPage(number);
  const drawing = number <= MAX_DRAWN_PAGES ? await drawingOf(page) : undefined;
  const text = await textOf(page, drawing?.rules ?? []);
  page.cleanup();
  return { ...text, isGarbled: text.isGarbled || drawing?.hasBrokenFont === true };
}

/** `lengths` is the number of characters on each page. */
async function scannedPages(bytes: Uint8Array, lengths: number[]): Promise<number[]> {
  const sparse = lengths
    .map((length, at) => ({ length, number: at + 1 }))
    .filter(({ length }) => length < MAX_STAMP_CHARS);
  if (sparse.length === 0) return [];
  return withPdf(bytes, {}, async (pdf) => {
    const scanned: number[] = [];
    for (const { length, number } of sparse) {
      if (scanned.length >= MAX_INSPECTED_PAGES) {
        if (length === 0) scanned.push(number);
        continue;
      }
      const page = await pdf.getPage(number);
      const { pictureShare, shapes } = await drawingOf(page);
      // Letters that were turned into outlines are many small shapes.
      if (length === 0 ? pictureShare > 0 || shapes > 50 : pictureShare > 0.4) scanned.push(number);
      page.cleanup();
    }
    return scanned;
  });
}

function about(pages: number[], fault: string): string[] {
  if (pages.length === 0) return [];
  return [`The text on ${pages.length > 1 ? 'pages' : 'page'} ${shorten(pages.join(', '), 200)} ${fault}`];
}

function declaredTitle(info: unknown): string | undefined {
  const title = isRecord(info) && typeof info.Title === 'string' ? info.Title.trim() : '';
  const isFileName = /^(untitled|about:blank|microsoft word - .*)?$|\.\w{3,4}$/i.test(title);
  return isFileName ? undefined : title;
}
