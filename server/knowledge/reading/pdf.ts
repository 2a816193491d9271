import { getDocumentProxy } from 'unpdf';
import { isRecord } from '../../../shared/json.js';
import { openingHeading } from '../chunker.js';
import { type Reading, unreadable } from './reading.js';

const HEADING_SCALE = 1.15;
const MAX_HEADING_CHARS = 120;

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

interface Line {
  text: string;
  size: number;
  page: number;
  y: number;
}

/** A PDF's text as Markdown. Short lines in larger type become headings. */
export async function readPdf(bytes: Uint8Array): Promise<Reading> {
  try {
    const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    try {
      const lines: Line[] = [];
      for (let page = 1; page <= pdf.numPages; page++) lines.push(...(await linesOf(pdf, page)));
      const text = markdownOf(lines);
      if (!/\p{L}/u.test(text)) {
        return {
          format: 'pdf',
          text: '',
          blank: 'It has no text, so it is probably scanned. Run it through OCR first.',
        };
      }
      return { format: 'pdf', title: (await declaredTitle(pdf)) ?? openingHeading(text), text };
    } finally {
      await pdf.loadingTask.destroy();
    }
  } catch (error) {
    if (error instanceof Error && error.name === 'PasswordException') {
      throw unreadable('It is encrypted. Save a copy without the password.');
    }
    throw unreadable('It is a corrupt PDF. Export it again.');
  }
}

async function declaredTitle(pdf: Pdf): Promise<string | undefined> {
  const { info } = await pdf.getMetadata();
  const title = isRecord(info) && typeof info.Title === 'string' ? info.Title.trim() : '';
  const isFileName = /^(untitled|about:blank|microsoft word - .*)?$|\.\w{3,4}$/i.test(title);
  return isFileName ? undefined : title;
}

async function linesOf(pdf: Pdf, number: number): Promise<Line[]> {
  const page = await pdf.getPage(number);
  const lines: Line[] = [];
  let line: Line | undefined;
  for (const item of (await page.getTextContent()).items) {
    if (!('str' in item)) continue;
    const y = Number(item.transform[5]);
    if (item.str.trim() !== '') {
      if (!line || Math.abs(y - line.y) > Math.max(line.size, item.height) * 0.7) {
        line = { text: '', size: 0, page: number, y };
        lines.push(line);
      }
      line.size = Math.max(line.size, Math.round(item.height * 2) / 2);
    }
    if (line) line.text += item.str.replace(/\p{Cc}/gu, '');
    if (item.hasEOL) line = undefined;
  }
  page.cleanup();
  return lines;
}

function markdownOf(lines: Line[]): string {
  const characters = new Map<number, number>();
  for (const { size, text } of lines) characters.set(size, (characters.get(size) ?? 0) + text.length);
  const [bodySize = 0] = [...characters].sort((one, other) => other[1] - one[1])[0] ?? [];
  const headingSizes = [...characters.keys()].filter((size) => size > bodySize * HEADING_SCALE).sort((a, b) => b - a);

  const paragraphs: Line[] = [];
  for (const line of lines) {
    const text = line.text.trim();
    const last = paragraphs.at(-1);
    const drop = last?.page === line.page && last.size === line.size ? last.y - line.y : 0;
    if (last && drop > 0 && drop < line.size * 1.7)
      Object.assign(last, { text: last.text + joint(last.text, text) + text, y: line.y });
    else paragraphs.push({ ...line, text });
  }
  return paragraphs
    .map(({ text, size }) => {
      const level = text.length <= MAX_HEADING_CHARS ? Math.min(6, headingSizes.indexOf(size) + 1) : 0;
      return level > 0 ? `${'#'.repeat(level)} ${text}` : text;
    })
    .join('\n\n');
}

/** What stood between two lines before the page wrapped them. */
function joint(before: string, after: string): string {
  if (/^([•◦▪*-]|\d{1,2}[.)])\s/.test(after)) return '\n';
  return /(\p{L}[-\u00ad]|[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}，])$/u.test(before.slice(-3))
    ? ''
    : ' ';
}
