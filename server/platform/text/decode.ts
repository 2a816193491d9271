import { decodeBuffer } from 'encoding-sniffer';

const MARK_BYTES = 3;
/** A browser also obeys a `<meta>` that comes after the 1,024 bytes that the standard asks for. */
const HEAD_BYTES = 64 * 1024;

/**
 * Bytes as a browser reads them: by their byte order mark, the charset in `contentType`, an HTML or XML file's own
 * label, or else as UTF-8. Nothing is guessed, so bytes that do not fit become U+FFFD.
 */
export function decodeText(bytes: Uint8Array, contentType?: string | null): string {
  return decodeBuffer(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength), {
    transportLayerEncodingLabel: /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType ?? '')?.[1],
    defaultEncoding: 'utf-8',
    // In any other kind of file, a label is an example that the text quotes.
    maxBytes: /^[^;]*(html|xml)/i.test(contentType ?? '') ? HEAD_BYTES : MARK_BYTES,
  });
}

/** The first line, counted from 1, on which `decodeText` met bytes that it could not read. */
export function undecodedLine(text: string): number | undefined {
  const at = text.indexOf('\ufffd');
  return at < 0 ? undefined : text.slice(0, at).split(/\r\n?|\n/).length;
}
