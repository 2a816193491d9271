import type { Format, Reading } from '../reading/reading.js';

const FORMATS: Readonly<Record<string, Format>> = {
  md: 'markdown',
  markdown: 'markdown',
  mdx: 'markdown',
  html: 'html',
  htm: 'html',
  xhtml: 'html',
  txt: 'text',
  text: 'text',
  pdf: 'pdf',
};

/** One file or page that may become a document. */
export interface Entry {
  id: string;
  source: string;
  url?: string;
  /** For a document that names no title. */
  fallbackTitle: string;
  /** Undefined for a kind of file that is not a document. Throws `invalid_document`, with the cause. */
  read(): Promise<Reading | undefined>;
}

export interface Failure {
  name: string;
  cause: string;
}

/** A folder or a site. */
export interface Origin {
  /** Reading an entry may add more to the end. */
  entries: Entry[];
  skipped: string[];
  failed: Failure[];
  /** Once every entry has been read: whether a stored document came from here, and is certainly here no longer. */
  hasLost(document: { id: string; source?: string }): Promise<boolean>;
}

export function formatOf(name: string): Format | undefined {
  const extension = /\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '';
  return Object.hasOwn(FORMATS, extension) ? FORMATS[extension] : undefined;
}
