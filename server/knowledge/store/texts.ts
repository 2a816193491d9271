import type { StoredDocument } from '../../../shared/admin/knowledge.js';
import { FoyerError } from '../../../shared/errors.js';
import { type Chunk, HEADING_JOINT } from '../chunker.js';
import { summaryOf, unexpired } from './catalogue.js';
import { type Collections, documentKey, type Shelf } from './records.js';

/** A longer text is kept only as its passages. Nobody edits one in a browser. */
export const MAX_KEPT_CHARS = 1_000_000;
const MAX_CHUNKS_SHOWN = 1000;

export async function readDocument(collections: Collections, shelf: Shelf, id: string): Promise<StoredDocument> {
  const { documents, texts, chunks } = collections;
  for (let earlier: string | undefined; ; ) {
    const record = await documents.findOne({ _id: documentKey(shelf, id), ...unexpired() });
    if (!record) throw new FoyerError('not_found', `There is no document "${id}" in "${shelf.namespace}".`);
    const { version } = record;
    const kept = await texts.findOne({ _id: version });
    if (kept) return { ...summaryOf(record), text: kept.text, form: 'exact' };
    const parts = await chunks.find({ version }).sort({ position: 1 }).limit(MAX_CHUNKS_SHOWN).toArray();
    const form = parts.length < record.chunks ? 'opening' : 'rebuilt';
    // Chunks are missing if the document was replaced meanwhile.
    if (form === 'rebuilt' || version === earlier) return { ...summaryOf(record), text: rebuilt(parts), form };
    earlier = version;
  }
}

function rebuilt(chunks: Chunk[]): string {
  let above: string[] = [];
  const blocks = chunks.flatMap(({ heading, text }) => {
    const path = heading === '' ? [] : heading.split(HEADING_JOINT);
    const parting = path.findIndex((name, depth) => name !== above[depth]);
    const from = parting < 0 && path.length < above.length ? path.length - 1 : parting;
    above = path;
    const headings = path.map((name, depth) => `${'#'.repeat(Math.min(depth + 2, 6))} ${name}`);
    return [...(from < 0 ? [] : headings.slice(from)), text];
  });
  return blocks.join('\n\n');
}
