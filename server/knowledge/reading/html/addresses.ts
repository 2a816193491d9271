import type { Element } from 'domhandler';

/** A page that waits longer has something to say first, or is ending a session. */
const MAX_REFRESH_SECONDS = 10;
const MAX_LINKS = 50_000;

/** Resolves the addresses in a page as a browser does: from its `<base>`, or else from where it was found. */
export class Addresses {
  readonly #elements: Element[];
  readonly #url: string | undefined;
  readonly #base: string | undefined;

  constructor(elements: Element[], url: string | undefined) {
    this.#elements = elements;
    this.#url = url;
    const base = elements.find(({ name, attribs }) => name === 'base' && 'href' in attribs)?.attribs.href;
    this.#base = base !== undefined && URL.canParse(base, url) ? new URL(base, url).href : url;
  }

  /** A whole URL without its fragment. */
  resolve(address: string | undefined): string | undefined {
    if (!address?.trim() || !URL.canParse(address, this.#base)) return undefined;
    const url = new URL(address, this.#base);
    url.hash = '';
    return /^(https?|file):$/.test(url.protocol) ? url.href : undefined;
  }

  get links(): string[] {
    const links = this.#elements.flatMap(
      ({ name, attribs }) => (/^(a|area)$/.test(name) && this.resolve(attribs.href)) || [],
    );
    return [...new Set(links)].slice(0, MAX_LINKS);
  }

  get redirect(): string | undefined {
    const meta = this.#elements.find(
      ({ name, attribs }) => name === 'meta' && /^refresh$/i.test(attribs['http-equiv'] ?? ''),
    );
    const [, seconds, , address] =
      /^\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?(['"]?)(.*?)\2\s*$/i.exec(meta?.attribs.content ?? '') ?? [];
    const target = Number(seconds) <= MAX_REFRESH_SECONDS ? this.resolve(address) : undefined;
    return target === this.#url ? undefined : target;
  }
}
