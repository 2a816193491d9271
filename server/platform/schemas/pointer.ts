/** The keys that a JSON Pointer passes through. It may be in a URL's fragment, as a `$ref` is. */
export function stepsOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => (pointer.startsWith('#') ? percentDecoded(step) : step).replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function atPointer(root: unknown, pointer: string): unknown {
  const child = (value: unknown, key: string): unknown =>
    typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
  return stepsOf(pointer).reduce(child, root);
}

/** People do not always escape a `%`. */
function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
