const PROTOCOLS = ['http:', 'https:', 'mailto:', 'tel:'];

/** An absolute http, https, mailto or tel address. `https://bank.example@evil.example` poses as another host, and fails. */
export function safeUrl(text: string): URL | undefined {
  try {
    const url = new URL(text);
    return PROTOCOLS.includes(url.protocol) && !url.username && !url.password ? url : undefined;
  } catch {
    return undefined;
  }
}
