import { MAX_FILE_BYTES } from '../../shared/limits.js';

/** Bytes in one document, as a file and as text. */
export const MAX_DOCUMENT_BYTES = MAX_FILE_BYTES;
/** More than an index can hold. A document gets here only if it is mostly headings. */
export const MAX_DOCUMENT_CHUNKS = 200_000;
