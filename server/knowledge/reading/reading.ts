import { FoyerError } from '../../../shared/errors.js';

export type Format = 'markdown' | 'html' | 'text' | 'csv' | 'pdf' | 'docx' | 'xlsx';

const FORMATS: Readonly<Record<string, Format>> = {
  md: 'markdown',
  markdown: 'markdown',
  mdx: 'markdown',
  html: 'html',
  htm: 'html',
  xhtml: 'html',
  txt: 'text',
  text: 'text',
  csv: 'csv',
  tsv: 'csv',
  pdf: 'pdf',
  docx: 'docx',
  xlsx: 'xlsx',
};

/** Of the formats that are not text. */
export const MEDIA_TYPES: Readonly<Partial<Record<Format, string>>> = {
  pdf: 'application/pdf',
  docx: 'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
};

export interface FileToRead {
  bytes: Uint8Array;
  /** What the file's name or its server says that it is. Other content is refused. Default: judged by its content. */
  format?: Format;
  /** With no `format`, the name decides how text is read. */
  name?: string;
  /** From an HTTP header. */
  charset?: string;
  /** Where the file is. A page's links count from here. */
  url?: string;
  /** Style sheets by URL. Given this, a page that links to any other is answered with `sheets` alone. */
  sheets?: Record<string, string>;
}

export interface Reading {
  format: Format;
  title?: string;
  /** Markdown. */
  text: string;
  /** Why there is no text, when the file is sound but has none. */
  blank?: string;
  /** Sentences about what a reader would see and `text` lacks. */
  warnings?: string[];
  /** Whole URLs without fragments, as are the rest. */
  links?: string[];
  /** The documents that a page shows inside itself. */
  frames?: string[];
  /** Where a page sends the browser on to. */
  redirect?: string;
  /** The page asks for a password. */
  signIn?: boolean;
  /** The style sheets that a page links to. */
  sheets?: string[];
}

export function formatOf(name: string): Format | undefined {
  const extension = /\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '';
  return Object.hasOwn(FORMATS, extension) ? FORMATS[extension] : undefined;
}

/** `cause` is a sentence about the file, such as "It is encrypted." */
export function unreadable(cause: string): FoyerError {
  return new FoyerError('invalid_document', cause);
}
