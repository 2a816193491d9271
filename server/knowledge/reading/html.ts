import { type AnyNode, type Element, isTag, isText, type ParentNode } from 'domhandler';
import { findAll, findOne, textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import type { Reading } from './reading.js';

const NEVER_CONTENT = /^(head|title|script|style|noscript|template|svg|canvas|iframe|nav|menu|dialog|select|textarea)$/;
const AROUND_CONTENT = /^(header|footer|aside)$/;
const NAVIGATION_ROLE = /^(navigation|banner|contentinfo|search|menu|menubar|dialog|alertdialog)$/;
const NAVIGATION_NAME =
  /^((site|main|top|page|global|primary)[-_]?)?(nav|navbar|navigation|sidebar|breadcrumbs?|toc|pagination)$|^(skip[-_]?link|cookie[-_]?(banner|notice|consent|bar)|headerlink|hash-link)$/i;
const FRAME_NAME = /^((site|main|top|global)[-_]?)?(header|footer|menu)$/i;
const BLOCK =
  /^(address|article|aside|blockquote|caption|details|div|dl|dt|dd|fieldset|figcaption|figure|footer|form|header|hr|main|ol|p|section|table|ul)$/;

/** A page's own content as Markdown, without the navigation around it. */
export function readHtml(source: string): Reading {
  const page = parseDocument(source);
  const main = findOne(({ name, attribs }) => name === 'main' || attribs.role === 'main', page.children);
  const text = tidy(main ? childrenOf(main, true) : '') || tidy(childrenOf(page, false));

  const titleElement = findOne(({ name, parent }) => name === 'title' && !isNamed(parent, 'svg'), page.children);
  const declared = titleElement ? oneLine(textContent(titleElement)) : '';
  const heading = /^# (.+)$/m.exec(text)?.[1];
  // "Returns | Acme" is better shown as the heading that it repeats.
  const title = heading && (declared === '' || declared.includes(heading)) ? heading : declared;
  const links = findAll(({ name }) => name === 'a', page.children).flatMap(({ attribs }) => attribs.href ?? []);
  const blank =
    text === '' ? 'It has no text outside its navigation. Its content may be drawn by a script.' : undefined;
  return { format: 'html', title, text, links, blank };
}

function childrenOf(parent: ParentNode, inContent: boolean): string {
  return parent.children.map((child) => markdownOf(child, inContent)).join('');
}

function markdownOf(node: AnyNode, inContent: boolean): string {
  if (isText(node)) return node.data.replace(/\s+/g, ' ');
  if (!isTag(node) || isNavigation(node, inContent)) return '';
  const { name } = node;
  if (name === 'br') return '\n';
  if (name === 'pre') return `\n\n\`\`\`\n${textContent(node).trim()}\n\`\`\`\n\n`;

  const inner = childrenOf(node, inContent || name === 'article' || name === 'section');
  // The summary of a disclosure is usually a question, and the rest its answer.
  const level = name === 'summary' ? 6 : Number(/^h([1-6])$/.exec(name)?.[1]);
  if (level) {
    const heading = oneLine(inner).replace(/^#+ | ?[#¶]$/g, '');
    return heading === '' ? '' : `\n\n${'#'.repeat(level)} ${heading}\n\n`;
  }
  if (name === 'li') return inner.trim() === '' ? '' : `\n${isNamed(node.parent, 'ol') ? '1.' : '-'} ${inner.trim()}`;
  if ((name === 'td' || name === 'th') && /^#+ /m.test(inner)) return `\n\n${inner}\n\n`;
  if (name === 'td' || name === 'th') return ` ${oneLine(inner)} |`;
  if (name === 'tr') return inner.includes('\n') ? inner : rowOf(node, inner);
  return BLOCK.test(name) ? `\n\n${inner.trim()}\n\n` : inner;
}

function rowOf(row: Element, cells: string): string {
  const names = row.children.filter(isTag).map(({ name }) => name);
  const rule = names.every((name) => name === 'th') ? `\n|${' --- |'.repeat(names.length)}` : '';
  return `\n| ${oneLine(cells)}${rule}`;
}

/** Hidden elements are kept: they are mostly the closed panels of tabs and accordions. */
function isNavigation(element: Element, inContent: boolean): boolean {
  const { name, attribs, parent } = element;
  if (NEVER_CONTENT.test(name) || NAVIGATION_ROLE.test(attribs.role ?? '')) return true;
  if (name === 'button') return !('aria-expanded' in attribs || (parent && isTag(parent) && /^h\d$/.test(parent.name)));
  if (name === 'html' || name === 'body') return false;

  const labels = `${attribs.id ?? ''} ${attribs.class ?? ''}`.split(/\s+/);
  const isFrame = !inContent && (AROUND_CONTENT.test(name) || labels.some((label) => FRAME_NAME.test(label)));
  if (isFrame && name !== 'header') return !holdsContent(element);
  if (isFrame) return !holdsContent(element) || findOne((inner) => inner.name === 'a', element.children) !== null;
  return labels.some((label) => NAVIGATION_NAME.test(label)) && !/^(h\d|section)$/.test(name) && !holdsContent(element);
}

function holdsContent({ children }: Element): boolean {
  return findOne(({ name }) => name === 'h1' || name === 'main' || name === 'article', children) !== null;
}

function isNamed(node: ParentNode | null, name: string): boolean {
  return node !== null && isTag(node) && node.name === name;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function tidy(markdown: string): string {
  let inCode = false;
  const lines = markdown.split('\n').map((line) => {
    if (line === '```') inCode = !inCode;
    return inCode ? line : oneLine(line);
  });
  return lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
