import { isRecord } from '../../../shared/json.js';
import { openingHeading } from '../chunker.js';
import { withoutTrailingSpaces } from './markup.js';
import type { Reading } from './reading.js';

const FRONT_MATTER = /^\s*(---|\+\+\+)[ \t]*\n([\s\S]{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
const CODE = /(^[ \t]*```[\s\S]*?^[ \t]*```|^[ \t]*~~~[\s\S]*?^[ \t]*~~~|(?<=\n\n)(?:(?: {4}|\t).*\n?)+|`[^`\n]+`)/;
const COMMENT = /<!--[\s\S]*?-->|^\{\/\*[\s\S]*?\*\/\}|^\[[^\]\n]*\]: (?:#|<>) [("].*$/;
/** The HTML whose meaning a passage cut from it would lose. Other tags hold Markdown, and stay. */
const TABLE = /<table\b(?:<table\b[\s\S]*?<\/table>|[\s\S])*?<\/table>/;
const ELEMENT = /<(?<name>del|s|strike|sup|sub|script|style)(?:\s[^<>]*)?>[\s\S]*?<\/\k<name>>/;
const STYLED =
  /<(?<box>span|div|p)(?=\s)[^<>]*?(?:\shidden(?=[\s=>])|display:\s*none|line-through)[^<>]*>(?:(?!<\k<box>\b)[\s\S])*?<\/\k<box>>/;
const CODE_OR_MARKUP = new RegExp([CODE, COMMENT, TABLE, ELEMENT, STYLED].map(({ source }) => source).join('|'), 'gim');

/** Markdown without what its readers never see: front matter, comments and hidden HTML. */
export async function readMarkdown(source: string): Promise<Reading> {
  const [block = '', fence, matter = ''] = FRONT_MATTER.exec(source) ?? [];
  // A page may also open with a rule, and have another further down.
  const hasFields = /^\s*[\w"'-]+\s*[:=]/.test(matter.replace(/^#.*$/gm, ''));
  const body = hasFields ? source.slice(block.length) : source;
  const text = withoutTrailingSpaces(await asShown(body)).trim();
  const declared = !hasFields ? undefined : fence === '+++' ? tomlTitle(matter) : await yamlTitle(matter);
  return { format: 'markdown', title: declared || openingHeading(text), text };
}

async function asShown(markdown: string): Promise<string> {
  const { readFragment } = await import('./html/page.js');
  return markdown.replace(CODE_OR_MARKUP, (found, code: string | undefined) => {
    if (code !== undefined) return code;
    if (!/^<\w/.test(found)) return '';
    return /^<table/i.test(found) ? `\n${readFragment(found)}\n` : readFragment(found);
  });
}

async function yamlTitle(matter: string): Promise<string | undefined> {
  const { parseDocument } = await import('yaml');
  const parsed = parseDocument(matter, { schema: 'failsafe' });
  if (parsed.errors.length > 0) return /^title:[ \t]*(.+)$/m.exec(matter)?.[1];
  const fields: unknown = parsed.toJS();
  return isRecord(fields) && typeof fields.title === 'string' ? fields.title : undefined;
}

function tomlTitle(matter: string): string | undefined {
  return /^title\s*=\s*(["'])(.*)\1\s*$/m.exec(matter)?.[2];
}
