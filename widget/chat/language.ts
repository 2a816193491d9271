import type { WidgetOptions } from '../api.js';
import en, { type Strings } from '../locales/en.js';
import { locales } from '../locales/locales.js';
import { directionOf } from './direction.js';

export type Translate = (key: keyof Strings, values?: Record<string, string | number>) => string;

export interface Language {
  /** The language that the strings are in. */
  lang: string;
  dir: 'ltr' | 'rtl';
  /** For numbers and dates. */
  locale: string;
  t: Translate;
  /** What `t` falls back to. A piece that is fetched later adds its own strings. */
  english: Partial<Strings>;
  /** A text from the server, such as a card's title, or what the site put in its place. */
  reword(text: string): string;
}

/** Pages write `en_US`, `{{lang}}` and worse, and `Intl` throws on those. */
export function validLocale(tag: string): string {
  try {
    return Intl.getCanonicalLocales(tag.replace(/_/g, '-'))[0] ?? 'en';
  } catch {
    return 'en';
  }
}

const baseOf = (locale: string): string => locale.split('-')[0] ?? locale;

/** Undefined where there is no translation, or it cannot be fetched: the widget then speaks English. */
export function loadStrings(locale: string): Promise<Strings | undefined> | undefined {
  return locales[baseOf(locale)]?.().then(
    (strings) => strings.default,
    () => undefined,
  );
}

/** Later `overrides` win, and within each an exact locale beats its language, which beats `*`. */
export function createLanguage(
  locale: string,
  strings?: Strings,
  overrides: WidgetOptions['strings'][] = [],
): Language {
  const base = baseOf(locale);
  const layers = overrides.flatMap((override) => [override?.['*'], override?.[base], override?.[locale]]);
  const table = new Map(Object.entries<string>(Object.assign({}, strings, ...layers)));
  const reworded = new Map(Object.entries<string>(Object.assign({}, ...layers)));
  const spoken = strings || base === 'en' || overrides.some((override) => override?.[base] ?? override?.[locale]);
  const english: Partial<Strings> = en;
  const lang = spoken ? locale : 'en';
  return {
    lang,
    dir: directionOf(lang),
    locale,
    english,
    t: (key, values = {}) =>
      `${table.get(key) ?? english[key]}`.replace(/\{(\w+)\}/g, (mark, name) => `${values[name] ?? mark}`),
    reword: (text) => (text in en ? text : (reworded.get(text) ?? text)),
  };
}

/** Errors that differ for a developer, and mean the same to the customer. Trying again would mend none of them. */
const SAID_AS: Record<string, string> = {
  conflict: 'not_found',
  forbidden: 'not_found',
  invalid_request: 'invalid_answer',
  not_allowed: 'model_refused',
};

/** The customer's sentence for an error code. */
export function explain(t: Translate, code: unknown): string {
  const key = `error.${SAID_AS[`${code}`] ?? code}`;
  return t(key in en ? (key as keyof Strings) : 'error.internal');
}
