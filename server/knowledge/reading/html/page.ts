import { type Document, type Element, isTag, type ParentNode } from 'domhandler';
import { findAll, textContent } from 'domutils';
import { parse } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { oneLine } from '../markup.js';
import type { FileToRead, Reading } from '../reading.js';
import { Addresses } from './addresses.js';
import { PageWriter } from './page-writer.js';
import { appliesOnScreen, Styles } from './styles.js';
import { Visibility } from './visibility.js';

const MAX_SHEETS = 20;
const MAX_FRAMES = 100;
const MAX_SIGN_IN_CHARS = 500;
const APP_ROOT = /^(root|app|__next|__nuxt|___gatsby|svelte)$|^app-root$/;
const PLACEHOLDER = /\bloading\b|javascript|please wait|redirecting/i;
const MAX_PLACEHOLDER_CHARS = 150;

interface PageFacts extends Pick<FileToRead, 'url' | 'sheets' | 'charset'> {
  /** The first line with bytes that could not be decoded. */
  badLine?: number;
}

/** A page's own content as Markdown, without the navigation around it. */
export function readHtml(source: string, facts: PageFacts = {}): Reading {
  const page = parse(source, { treeAdapter: adapter });
  const elements = findAll(() => true, page.children);
  const addresses = new Addresses(elements, facts.url);

  const styling = elements.filter((element) => isSheet(element) && appliesOnScreen(element.attribs.media));
  const sheets = styling.flatMap(({ attribs }) => addresses.resolve(attribs.href) ?? []).slice(0, MAX_SHEETS);
  const given = facts.sheets;
  if (given && sheets.some((url) => !Object.hasOwn(given, url))) return { format: 'html', text: '', sheets };
  const styles = new Styles(
    styling.map((one) => given?.[addresses.resolve(one.attribs.href) ?? ''] ?? textContent(one)),
  );

  const { own, framed } = contentOf(page, elements, styles);
  const inline = framed.flatMap(({ attribs }) => (attribs.srcdoc ? readHtml(attribs.srcdoc).text : []));
  const text = [own, ...inline].filter(Boolean).join('\n\n');
  const frames = framed
    .filter(holdsText)
    .flatMap(({ attribs }) => addresses.resolve(attribs.src ?? attribs.data) ?? []);
  return {
    format: 'html',
    title: titleOf(elements, text),
    text,
    ...shortfall(text, elements, facts),
    links: addresses.links,
    frames: [...new Set(frames)].slice(0, MAX_FRAMES),
    redirect: addresses.redirect,
    signIn: text.length < MAX_SIGN_IN_CHARS && elements.some(({ attribs }) => attribs.type === 'password'),
    sheets,
  };
}

/** A piece of HTML from inside a Markdown file. */
export function readFragment(source: string): string {
  const page = parse(source, { treeAdapter: adapter });
  const styles = new Styles([]);
  return new PageWriter(styles, new Visibility(page, styles)).write(page, true);
}

function contentOf(page: Document, elements: Element[], styles: Styles): { own: string; framed: Element[] } {
  const visibility = new Visibility(page, styles);
  const writer = new PageWriter(styles, visibility);
  const isMain = ({ name, attribs }: Element): boolean => name === 'main' || attribs.role === 'main';
  const mains = elements.filter(
    (one) => isMain(one) && !visibility.hides(one) && !ancestors(one).some((up) => isMain(up) || visibility.hides(up)),
  );
  const inMain = mains.map((main) => writer.write(main, true)).filter(Boolean);
  return { own: inMain.join('\n\n') || writer.write(page, false), framed: writer.frames };
}

function shortfall(
  text: string,
  elements: Element[],
  { badLine, charset }: PageFacts,
): Pick<Reading, 'blank' | 'warnings'> {
  const warnings: string[] = [];
  if (badLine && text.includes('\ufffd')) {
    const namesEncoding = ({ name, attribs }: Element): boolean =>
      name === 'meta' && ('charset' in attribs || /charset/i.test(attribs.content ?? ''));
    if (!charset && !elements.some(namesEncoding)) {
      return { blank: `Line ${badLine} is not valid UTF-8. Save it as UTF-8, or name its encoding in <meta charset>.` };
    }
    warnings.push(`From line ${badLine} on, some characters do not fit the encoding that it names, and are lost.`);
  }
  const hasScript = elements.some(({ name }) => name === 'script');
  const isWaiting = (words: string): boolean => words.length < MAX_PLACEHOLDER_CHARS && PLACEHOLDER.test(words);
  const body = text.replace(/^#+ .*/gm, '').trim();
  if (hasScript && (text === '' || (isWaiting(text) && body.split(/\s/).length < 10))) {
    return { blank: 'It has no text of its own. Its content may be drawn by a script, and Foyer runs none.' };
  }
  if (text === '') return { blank: 'It has no text outside its navigation.' };
  const isUnfilled = (element: Element): boolean => {
    if (element.name !== 'main' && !APP_ROOT.test(element.attribs.id ?? element.name)) return false;
    const words = oneLine(textContent(element));
    return words === '' || isWaiting(words);
  };
  if (hasScript && (body === '' || /^loading\b.{0,30}$/im.test(body) || elements.some(isUnfilled))) {
    warnings.push('Part of it seems to be drawn by a script, and Foyer runs none.');
  }
  return { warnings };
}

function titleOf(elements: Element[], text: string): string {
  const element = elements.find((one) => one.name === 'title' && !ancestors(one).some(({ name }) => name === 'svg'));
  const declared = oneLine(textContent(element ?? []));
  const heading = /^# (.+)$/m.exec(text.replace(/^ *```[\s\S]*?^ *```/gm, ''))?.[1];
  // "Returns | Acme" is better shown as the heading that it repeats.
  return heading && (declared === '' || declared.includes(heading)) ? heading : declared;
}

function isSheet({ name, attribs }: Element): boolean {
  return (
    name === 'style' || (name === 'link' && /^\s*stylesheet\s*$/i.test(attribs.rel ?? '') && !('disabled' in attribs))
  );
}

/** Not a player, a picture or a counter's pixel. */
function holdsText({ attribs }: Element): boolean {
  const isMedia = 'allowfullscreen' in attribs || /^(image|video|audio)\//.test(attribs.type ?? '');
  return !isMedia && !('srcdoc' in attribs) && !/^[01]$/.test(attribs.height ?? '');
}

function ancestors({ parent }: ParentNode): Element[] {
  return parent && isTag(parent) ? [parent, ...ancestors(parent)] : [];
}
