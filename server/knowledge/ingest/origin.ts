import { extname } from 'node:path';
import type { Reading } from '../reading/reading.js';

/** These are documents too, so one that is left out is reported, not skipped. */
const UNREAD_KINDS: [pattern: RegExp, advice: string][] = [
  [/\.(doc|docm|odt|rtf|pages)$/i, 'Save it as .docx.'],
  [/\.(xls|xlsm|xlsb|ods|numbers)$/i, 'Save it as .xlsx.'],
  [/\.(pptx?|epub)$/i, 'Export it as PDF.'],
];

/** Why a document of this name is not read. Undefined for a kind that is read, or that is no document. */
export function unreadKind(name: string): string | undefined {
  const [, advice] = UNREAD_KINDS.find(([pattern]) => pattern.test(name)) ?? [];
  return advice && `Foyer does not read ${extname(name)} files. ${advice}`;
}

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
  warnings: Failure[];
  /** Called when every entry has been read, to add those that were held back until then. */
  addMore?(): void;
  /** Once every entry has been read: whether a stored document came from here, and is certainly here no longer. */
  hasLost(document: { id: string; source?: string }): Promise<boolean>;
}

export function withUnreadFrames(reading: Reading, frames: string[]): Reading {
  const causes = frames.map((url) => `It shows ${url} in a frame. That is on another site, so ingest it by itself.`);
  return {
    ...reading,
    blank: reading.blank && (causes[0] ?? reading.blank),
    warnings: [...(reading.warnings ?? []), ...causes],
  };
}
