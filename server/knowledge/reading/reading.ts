import { FoyerError } from '../../../shared/errors.js';

export type Format = 'markdown' | 'html' | 'text' | 'pdf';

export interface FileToRead {
  bytes: Uint8Array;
  /** What the file's name or its server says that it is. Default: judged by its content. */
  format?: Format;
  /** From an HTTP header. */
  charset?: string;
}

export interface Reading {
  format: Format;
  title?: string;
  /** Markdown. */
  text: string;
  /** The targets of a web page's links, as written. */
  links?: string[];
  /** Why there is no text, when the file is sound but has none. */
  blank?: string;
}

export type ReaderAnswer = { reading: Reading } | { failure: string };

/** `cause` is a sentence about the file, such as "It is encrypted." */
export function unreadable(cause: string): FoyerError {
  return new FoyerError('invalid_document', cause);
}
