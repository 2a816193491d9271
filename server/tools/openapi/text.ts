export function isBinary(text: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells binary data from text
  return /[\x00-\x08\x0e-\x19]/.test(text.slice(0, 1024));
}

export function isHtml(text: string): boolean {
  return /^\s*<(!doctype html|html|head|body|!--)/i.test(text.slice(0, 1024));
}

export function htmlTitle(text: string): string | undefined {
  return /<title[^>]{0,100}>([^<]{1,200})</i.exec(text.slice(0, 20_000))?.[1]?.trim();
}
