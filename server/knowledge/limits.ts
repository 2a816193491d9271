/** Bytes in one document, as a file and as text. */
export const MAX_DOCUMENT_BYTES = 50 * 1024 * 1024;
