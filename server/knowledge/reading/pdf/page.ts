import type { getDocumentProxy } from 'unpdf';

export type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
export type PdfPage = Awaited<ReturnType<Pdf['getPage']>>;

/** Words that stand together on one line. Places are in points from the top left, with the text upright. */
export interface Phrase {
  text: string;
  left: number;
  right: number;
  /** The baseline. */
  y: number;
  size: number;
  /** Empty for what an annotation adds. */
  font: string;
  /** When the file draws it, among the page's phrases. */
  order: number;
  /** Where one run of glyphs meets the next: the place in `text`, the next one's left edge, and the space between. */
  seams?: { at: number; left: number; gap: number }[];
  isMonospace?: boolean;
  /** A line of a form, which no other line continues. */
  isField?: boolean;
}

export interface PageText {
  /** In the order in which the file draws them. */
  phrases: Phrase[];
  height: number;
  /** Some text was left out, because its font does not say which letters it draws. */
  isGarbled: boolean;
}
