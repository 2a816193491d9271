/** Decodes by the byte order mark, then the declared charset, then as UTF-8, and failing that as Windows-1252. */
export function decodeText(bytes: Uint8Array, contentType?: string | null): string {
  const [first, second] = bytes;
  const declared = /charset="?([\w-]+)/i.exec(contentType ?? '')?.[1];
  let encoding = first === 0xef && second === 0xbb ? 'utf-8' : (declared ?? 'utf-8');
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) encoding = 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) encoding = 'utf-16be';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    // Streaming avoids a shortcut in Node that reads Windows-1252 as Latin-1.
    return new TextDecoder('windows-1252').decode(bytes, { stream: true });
  }
}

export function isBinary(bytes: Uint8Array): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells binary data from text
  return /[\x00-\x08\x0e-\x19]/.test(decodeText(bytes.subarray(0, 1024)));
}

export function isHtml(text: string): boolean {
  return /^\s*<(!doctype html|html|head|body|!--)/i.test(text.slice(0, 1024));
}

export function htmlTitle(text: string): string | undefined {
  return /<title[^>]{0,100}>([^<]{1,200})</i.exec(text.slice(0, 20_000))?.[1]?.trim();
}
