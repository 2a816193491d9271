import { Parser } from 'htmlparser2';
import { decodeText } from '../../platform/text/decode.js';

const MENTIONS_TAG = /<script[^<>]{0,2000}\/widget\.js[^<>]{0,2000}data-tenant/i;
const INERT = new Set(['template', 'noscript']);
const MAX_SCRIPTS = 20;

export interface PageScan {
  name?: string;
  base?: string;
  /** The attributes of each script that names a `widget.js` or a tenant. */
  scripts: Record<string, string>[];
  /** From `<meta>`. */
  policies: string[];
  /** The tag stands where a browser does not run it. */
  stray?: 'comment' | 'text';
}

/** What a page says of itself and of Foyer's tag. It runs in a reader's process, since the page is anyone's. */
export function scanPage({ bytes, type }: { bytes: Uint8Array; type: string }): PageScan {
  const scan: PageScan = { scripts: [], policies: [] };
  const open: string[] = [];
  let [title, text] = ['', ''];
  const parser = new Parser({
    onopentag(name, attributes) {
      const { src = attributes['data-src'] ?? '', content, property } = attributes;
      const isTag = name === 'script' && (src.includes('/widget.js') || 'data-tenant' in attributes);
      if (isTag && open.some((outer) => INERT.has(outer))) scan.stray = 'comment';
      else if (isTag && scan.scripts.length < MAX_SCRIPTS) scan.scripts.push(attributes);
      if (name === 'base') scan.base ??= attributes.href;
      if (name === 'meta' && content) {
        if (attributes['http-equiv']?.toLowerCase() === 'content-security-policy') scan.policies.push(content);
        if (property === 'og:site_name') scan.name ??= content;
      }
      open.push(name);
    },
    onclosetag: () => open.pop(),
    ontext(piece) {
      if (open.at(-1) === 'title' && !open.includes('svg')) title += piece;
      else if (open.at(-1) !== 'script') text += piece;
    },
    oncomment(comment) {
      if (MENTIONS_TAG.test(comment)) scan.stray = 'comment';
    },
  });
  parser.end(decodeText(bytes, type));
  if (MENTIONS_TAG.test(text)) scan.stray = 'text';
  const named = title.split(/\s[|·•–—-]\s|:\s/).find((part) => !/^\s*(home(page)?|welcome|index)?\s*$/i.test(part));
  const name = (scan.name ?? named)?.replace(/\s+/g, ' ').trim();
  return { ...scan, name: name && name.length <= 60 ? name : undefined };
}
