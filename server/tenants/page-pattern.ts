/**
 * The source of a regular expression for the addresses that a `widget.pages` pattern names. A browser tests it against
 * `location.href`, ignoring case. The path has to match whole; a query's parameters and a fragment count only if named.
 */
export function pagePattern(pattern: string): string {
  const [, origin, path, query = '', fragment] =
    /^(https?:\/\/[^/?#]+)?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/i.exec(pattern.trim()) ?? [];
  const parameters = query.split('&').filter(Boolean);
  return [
    '^',
    origin ? glob(asBrowsersWriteIt(origin), '[^/]') : '[^/]+//[^/]+',
    pathPattern(path ?? '', '[^?#]'),
    '(?=[?#]|$)',
    ...parameters.map((parameter) => `(?=[^#]*[?&]${glob(parameter, '[^&#]')}(?:[&#]|$))`),
    fragment === undefined ? '' : `[^#]*#${pathPattern(fragment, '[^?]')}(?:\\?|$)`,
  ].join('');
}

/** A last slash makes no difference, and `/shop/*` includes `/shop`. */
function pathPattern(path: string, character: string): string {
  return path.endsWith('/*')
    ? `${glob(path.slice(0, -2), character)}(?:/${character}*)?`
    : `${glob(path.replace(/\/$/, ''), character)}/?`;
}

function glob(text: string, character: string): string {
  const literal = (part: string): string =>
    part
      .replace(/[.+?^${}()|[\]\\]/g, '\\$&')
      .replace(/[^ -~]+/gu, (letters) => encodeURI(letters.toWellFormed()))
      .replaceAll(' ', '(?:%20|\\+)');
  return text.split(/\*+/).map(literal).join(`${character}*`);
}

/** With no default port, and its host in Punycode. */
function asBrowsersWriteIt(origin: string): string {
  return URL.parse(origin)?.origin ?? origin;
}
