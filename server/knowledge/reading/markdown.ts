import { isRecord } from '../../../shared/json.js';
import { openingHeading } from '../chunker.js';
import type { Reading } from './reading.js';

const FRONT_MATTER = /^\s*(---|\+\+\+)[ \t]*\n([\s\S]{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
const CODE_OR_COMMENT = /(^```[\s\S]*?^```|`[^`\n]+`)|<!--[\s\S]*?-->/gm;

/** Markdown without what its readers never see: front matter and comments. */
export async function readMarkdown(source: string): Promise<Reading> {
  const [block = '', fence, matter = ''] = FRONT_MATTER.exec(source) ?? [];
  // A page may also open with a rule, and have another further down.
  const hasFields = /^\s*[\w"'-]+\s*[:=]/.test(matter.replace(/^#.*$/gm, ''));
  const text = (hasFields ? source.slice(block.length) : source).replace(CODE_OR_COMMENT, '$1').trim();
  const declared = !hasFields ? undefined : fence === '+++' ? tomlTitle(matter) : await yamlTitle(matter);
  return { format: 'markdown', title: declared || openingHeading(text), text };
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
