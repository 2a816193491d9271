import { type Reading, unreadable } from '../reading.js';
import { unpack } from './archive.js';

/** Reads a zip archive as the Word or Excel file that it is. Undefined if it is neither. */
export async function readOfficeFile(
  bytes: Uint8Array,
  accept: (format: 'docx' | 'xlsx') => void,
): Promise<Reading | undefined> {
  const parts = await unpack(bytes);
  const types = parts.get('[Content_Types].xml') ?? '';
  // Staff open what customers attach.
  if (/macroEnabled(Template)?\.main/i.test(types)) throw unreadable('It may hold macros. Save it as .docx or .xlsx.');
  if (/wordprocessingml\.(document|template)\.main/.test(types)) {
    accept('docx');
    return (await import('./word/document.js')).readWord(parts);
  }
  if (!/spreadsheetml\.(sheet|template)\.main/.test(types)) return undefined;
  accept('xlsx');
  return (await import('./workbook.js')).readWorkbook(parts);
}
