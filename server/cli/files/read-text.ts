import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { messageOf } from '../../../shared/errors.js';
import { decodeText, undecodedLine } from '../../platform/text/decode.js';

const MAX_BYTES = 4 * 1024 * 1024;

/** A fault in a file, at a line where one is known. */
export class FileError extends Error {
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

/** Reads UTF-8, or UTF-16 with a byte order mark, and ends every line with `\n`. */
export async function readText(file: string): Promise<string> {
  let bytes: Buffer;
  try {
    if ((await stat(file)).size > MAX_BYTES) throw new Error('it is larger than 4 MB');
    bytes = await readFile(file);
  } catch (error) {
    throw new FileError(`this file cannot be read: ${messageOf(error)}.`);
  }
  const text = decodeText(bytes);
  if (text.includes('\0')) {
    throw new FileError(
      'this is not a text file, or it is UTF-32, or UTF-16 with no byte order mark. Save it as plain text, in UTF-8.',
    );
  }
  // Which legacy code page it is cannot be known, and a wrong guess would put wrong words before customers.
  const line = isUtf8(bytes) ? undefined : undecodedLine(text);
  if (line) {
    throw new FileError(
      'this line is not valid UTF-8; the file may be in Windows-1252 or a similar encoding. Save it as UTF-8.',
      line,
    );
  }
  return text.replace(/\r\n?/g, '\n');
}
