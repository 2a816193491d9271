import { Pacer } from './pacer.js';

export const MAX_CHUNK_CHARS = 1200;
export const HEADING_JOINT = ' › ';
const MAX_HEADING_CHARS = 200;
/** Where to cut a long section, best first: a paragraph, a line, a sentence, a clause, a word. */
const BREAKS = [/\n\s*\n/g, /\n/g, /[.!?؟।]["'”’)]?\s|[。！？]/g, /[,;:،]\s|[，、；]/g, /\s/g];

export interface Chunk {
  /** The headings above the text, outermost first, joined by `HEADING_JOINT`. */
  heading: string;
  text: string;
}

interface Heading {
  level: number;
  text: string;
}

/** Cuts Markdown or plain text into chunks that never cross a heading. A heading that repeats `title` is left out. */
export async function chunksOf(source: string, title: string): Promise<Chunk[]> {
  const chunks: Chunk[] = [];
  const pacer = new Pacer();
  let path: Heading[] = [];
  let body = '';

  const endSection = async (nextLevel: number): Promise<void> => {
    const names = path.map(({ text }) => text);
    const text = body.trim();
    // A heading with nothing under it is still something that the document says.
    const alone = text === '' && nextLevel <= (path.at(-1)?.level ?? -1) ? names.pop() : undefined;
    const heading = names.filter((name) => name !== title).join(HEADING_JOINT);
    for (const piece of pieces(alone ?? text)) {
      chunks.push({ heading, text: piece });
      if (pacer.due) await pacer.pause();
    }
    body = '';
  };

  for (const block of blocks(source)) {
    if (typeof block === 'string') body += block;
    else {
      await endSection(block.level);
      path = [...path.filter(({ level }) => level < block.level), block];
    }
    if (pacer.due) await pacer.pause();
  }
  await endSection(0);
  return chunks;
}

/** The heading that a text opens with, if it does. */
export function openingHeading(source: string): string | undefined {
  const [first] = blocks(source.slice(0, 2000).trimStart());
  return typeof first === 'object' ? first.text : undefined;
}

/** Headings, and the lines between them with their line ends. */
function* blocks(source: string): Generator<Heading | string> {
  let fence: string | undefined;
  let held: string | undefined;
  for (const [, line = ''] of source.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const marker = /^\s{0,8}(`{3,}(?!.*`)|~{3,})/.exec(line.slice(0, MAX_HEADING_CHARS))?.[1];
    const inCode = fence !== undefined || marker !== undefined;
    if (fence === undefined) fence = marker;
    else if (marker?.startsWith(fence)) fence = undefined;

    if (!inCode && held?.trim() && held.length <= MAX_HEADING_CHARS && /^(={3,}|-{3,})\s*$/.test(line)) {
      yield { level: line.startsWith('=') ? 1 : 2, text: held.trim() };
      held = undefined;
      continue;
    }
    if (held !== undefined) yield `${held}\n`;
    held = undefined;
    const heading = inCode ? undefined : hashHeading(line);
    if (heading) yield heading;
    else if (inCode) yield `${line}\n`;
    else held = line;
  }
  if (held !== undefined) yield held;
}

function hashHeading(line: string): Heading | undefined {
  if (line.length > MAX_HEADING_CHARS) return undefined;
  const [, hashes, rest] = /^ {0,3}(#{1,6})\s+(\S.*)$/.exec(line) ?? [];
  if (!hashes || !rest) return undefined;
  return { level: hashes.length, text: rest.replace(/\s+(#+|\{#[\w-]+\})\s*$/, '').trim() };
}

function* pieces(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const left = text.length - start;
    // The last two pieces share what is left, so that neither is a scrap.
    const room = left < 2 * MAX_CHUNK_CHARS ? Math.min(MAX_CHUNK_CHARS, Math.ceil(left * 0.7)) : MAX_CHUNK_CHARS;
    const length = left <= MAX_CHUNK_CHARS ? left : cutPoint(text.slice(start, start + room));
    const piece = text.slice(start, start + length).trim();
    if (piece !== '') yield piece;
    start += length;
  }
}

function cutPoint(window: string): number {
  for (const pattern of BREAKS) {
    const last = [...window.matchAll(pattern)].at(-1);
    if (last && last.index > window.length / 3) return last.index + last[0].length;
  }
  return /[\ud800-\udbff]$/.test(window) ? window.length - 1 : window.length;
}

/** A chunk as a reader sees it. */
export function passageText({ heading, text }: Chunk): string {
  return heading === '' ? text : `${heading}\n${text}`;
}

/** A chunk as it is indexed and embedded. */
export function searchText(title: string, chunk: Chunk): string {
  return `${title}\n${passageText(chunk)}`;
}
