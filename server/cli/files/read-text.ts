import { readFile, stat } from 'node:fs/promises';
import { messageOf } from '../../../shared/errors.js';

const MAX_BYTES = 4 * 1024 * 1024;

/** A fault in a file, at a line where one is known. */
export class FileError extends Error {
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

/** Reads UTF-8 or UTF-16, with or without a byte-order mark, and ends every line with `\n`. */
export async function readText(file: string): Promise<string> {
  let bytes: Buffer;
  try {
    if ((await stat(file)).size > MAX_BYTES) throw new Error('it is larger than 4 MB');
    bytes = await readFile(file);
  } catch (error) {
    throw new FileError(`this file cannot be read: ${messageOf(error)}.`);
  }
  const text = decode(bytes).replace(/\r\n?/g, '\n');
  if (text.includes('\0')) throw new FileError('this is not a text file. Save it as plain text, in UTF-8.');
  return text;
}

function decode(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    // Which legacy code page it is cannot be known, and a wrong guess would put wrong words before customers.
    const [readable = ''] = new TextDecoder(encoding).decode(bytes).split('\ufffd');
    throw new FileError(
      `this line is not valid ${encoding.toUpperCase()}; the file may be in Windows-1252 or a similar encoding. Save it as UTF-8.`,
      readable.split('\n').length,
    );
  }
}

/** A config starts with an ASCII character, so a zero in its first two bytes means UTF-16. */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second !== 0) ? 'utf-16be' : 'utf-8';
}
