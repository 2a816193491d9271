/** Each claims to be those after it too, so the first match counts. */
const BROWSERS = Object.entries({
  Edge: /Edg/,
  Opera: /OPR/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
});
const SYSTEMS = Object.entries({
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  ChromeOS: /CrOS/,
  Windows: /Windows/,
  macOS: /Mac OS/,
  Linux: /Linux/,
});

/** Enough of a `User-Agent` for someone to know their own device. */
export function browserName(userAgent: string): string {
  const [browser = 'A browser', system] = [BROWSERS, SYSTEMS].map(
    (all) => all.find(([, mark]) => mark.test(userAgent))?.[0],
  );
  return system ? `${browser} on ${system}` : browser;
}
