import { basename, extname } from 'node:path/posix';
import { type KnowledgeBase, uploadOptionsSchema, uploadSchema } from '../../../shared/admin/knowledge.js';
import type { TenantKnowledge } from '../../../shared/admin/sources.js';
import { FoyerError } from '../../../shared/errors.js';
import { MAX_FILE_BYTES } from '../../../shared/limits.js';
import { humanise } from '../../../shared/words.js';
import { titleOf } from '../../knowledge/ingest/ingest.js';
import { unreadKind } from '../../knowledge/ingest/origin.js';
import type { Readers } from '../../knowledge/reading/reader-pool.js';
import { formatOf, unreadable } from '../../knowledge/reading/reading.js';
import { parseInput } from '../../platform/schemas/parse-input.js';

/** Reads a file as `foyer ingest` would, into the document that has its name. */
export function uploader(knowledge: KnowledgeBase, readers: Readers, tenant: string): TenantKnowledge['upload'] {
  return async (namespace, file, options = {}) => {
    const { name, base64 } = parseInput('knowledge.upload', uploadSchema, file);
    const condition = parseInput('knowledge.upload', uploadOptionsSchema, options);
    const bytes = Buffer.from(base64, 'base64');
    // Node skips what is not Base64, and would store the rest as if it were the file.
    if (bytes.length !== Buffer.byteLength(base64, 'base64'))
      throw new FoyerError('invalid_request', 'knowledge.upload: "base64" must be Base64, on one line.');
    if (bytes.length > MAX_FILE_BYTES)
      throw new FoyerError('too_large', 'It is over the limit of 50 MB. Split it into several.');
    const advice = unreadKind(name);
    if (advice) throw unreadable(advice);
    const format = formatOf(name);
    const reading = await readers.read({ bytes, name, format }, { tenant }).catch((error: unknown) => {
      const isOtherKind = !format && error instanceof FoyerError && error.code === 'invalid_document';
      throw isOtherKind
        ? unreadable(`${error.message} Foyer reads PDF, Word, Excel, CSV, HTML, Markdown and text.`)
        : error;
    });
    if (reading.blank) throw unreadable(reading.blank);
    const id = name.normalize('NFC');
    const document = { id, title: titleOf(reading, humanise(basename(id, extname(id)))), text: reading.text };
    const result = await knowledge.put(namespace, document, condition);
    return { ...result, title: document.title, warnings: reading.warnings ?? [] };
  };
}
