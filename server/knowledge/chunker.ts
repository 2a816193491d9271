import { FoyerError } from '../../shared/errors.js';
import { MAX_DOCUMENT_CHUNKS } from './limits.js';
import { Pacer } from './pacer.js';
import { Section } from './section.js';

export const HEADING_JOINT = ' › ';
const MAX_HEADING_CHARS = 200;

export interface Chunk {
  /** The headings above the text, outermost first, joined by `HEADING_JOINT`. */
  heading: string;
  text: string;
}

interface Heading {
  level: number;
  text: string;
}

interface Line {
  line: string;
  inCode: boolean;
}

/** Cuts Markdown or plain text into chunks that never cross a heading. A heading that repeats `title` is left out. */
export async function chunksOf(source: string, title: string): Promise<Chunk[]> {
  const chunks: Chunk[] = [];
  const pacer = new Pacer();
  const section = new Section();
  let path: Heading[] = [];
  let isEmpty = true;

  const keep = (text: string, above = path): void => {
    if (text === '') return;
    const heading = above.flatMap(({ text: name }) => (name === title ? [] : name)).join(HEADING_JOINT);
    isEmpty = false;
    if (chunks.push({ heading, text }) > MAX_DOCUMENT_CHUNKS) {
      throw new FoyerError('too_large', 'The document has over 200,000 passages. Split it into several.');
    }
  };
  const endSection = (nextLevel: number): void => {
    for (const piece of section.end()) keep(piece);
    const last = path.at(-1);
    // A heading with nothing under it is still something that the document says.
    if (isEmpty && last && nextLevel <= last.level) keep(last.text, path.slice(0, -1));
    isEmpty = true;
  };

  for (const block of blocks(source)) {
    if ('line' in block) {
      for (const piece of section.add(block.line, block.inCode)) {
        keep(piece);
        if (pacer.due) await pacer.pause();
      }
    } else {
      endSection(block.level);
      path = [...path.filter(({ level }) => level < block.level), block];
    }
    if (pacer.due) await pacer.pause();
  }
  endSection(0);
  return chunks;
}

/** The heading that a text opens with, if it does. */
export function openingHeading(source: string): string | undefined {
  const [first] = blocks(source.slice(0, 2000).trimStart());
  return first && 'text' in first ? first.text : undefined;
}

/** Headings, and the lines between them. */
function* blocks(source: string): Generator<Heading | Line> {
  let fence: string | undefined;
  let held: string | undefined;
  for (const [, line = ''] of source.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const marker = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line.slice(0, MAX_HEADING_CHARS))?.[1];
    const inCode = fence !== undefined || marker !== undefined;
    if (fence === undefined) fence = marker;
    else if (marker?.startsWith(fence)) fence = undefined;

    if (!inCode && held && isUnderlined(held, line)) {
      yield { level: line.startsWith('=') ? 1 : 2, text: held.trim() };
      held = undefined;
      continue;
    }
    if (held !== undefined) yield { line: held, inCode: false };
    held = undefined;
    const heading = inCode ? undefined : hashHeading(line);
    if (heading) yield heading;
    else if (inCode) yield { line, inCode };
    else held = line;
  }
  if (held !== undefined) yield { line: held, inCode: false };
}

function isUnderlined(text: string, line: string): boolean {
  if (Math.max(text.length, line.length) > MAX_HEADING_CHARS) return false;
  return /^\s*[^\s|]/.test(text) && /^(={3,}|-{3,})\s*$/.test(line);
}

function hashHeading(line: string): Heading | undefined {
  if (line.length > MAX_HEADING_CHARS) return undefined;
  const [, hashes, rest] = /^ {0,3}(#{1,6})\s+(\S.*)$/.exec(line) ?? [];
  if (!hashes || !rest) return undefined;
  return { level: hashes.length, text: rest.replace(/\s+(#+|\{#[\w-]+\})\s*$/, '').trim() };
}

/** A chunk as a reader sees it. */
export function passageText({ heading, text }: Chunk): string {
  return heading === '' ? text : `${heading}\n${text}`;
}

/** A chunk as it is indexed and embedded. */
export function searchText(title: string, chunk: Chunk): string {
  return `${title}\n${passageText(chunk)}`;
}
