const UNDEFINED = '\u2400undefined';

/** Stands, among a script's arguments, for a value that stays in the page. */
export class Source {
  constructor(readonly text: string) {}
}

/** A value or a function as JavaScript. */
export function sourceOf(value): string {
  if (value instanceof Source) return value.text;
  if (typeof value === 'function') return `(${value})`;
  if (Array.isArray(value)) return `[${value.map(sourceOf)}]`;
  if (value?.constructor !== Object) return JSON.stringify(value) ?? 'undefined';
  return `({${Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}:${sourceOf(each)}`)}})`;
}

/** An expression that calls a function, or that runs a string of code. */
export function callOf(code, ...args): string {
  if (typeof code === 'function') return `(${code})(${args.map(sourceOf)})`;
  try {
    new Function(`return (${code})`);
    return `(${code})`;
  } catch {
    return `(function () { ${code}\n}).call(window)`;
  }
}

/** The body of a WebDriver script, whose answer `decode` reads. By itself WebDriver would turn undefined into null. */
export const scriptOf = (expression: string) => `return (async () => {
  const value = await ${expression};
  const events = window[Symbol.for('events')]?.splice(0) ?? [];
  return JSON.stringify({ value, events, url: location.href }, (_, each) => each === undefined ? '${UNDEFINED}' : each);
})()`;

export function decode(answer: string) {
  const revive = (value) => {
    if (value === UNDEFINED) return undefined;
    if (value && typeof value === 'object') for (const key of Object.keys(value)) value[key] = revive(value[key]);
    return value;
  };
  return revive(JSON.parse(answer));
}
