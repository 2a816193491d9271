import { ENGLISH, type Phrases } from './english.js';
import { TRANSLATIONS } from './translations.js';

const LANGUAGES = new Map(Object.entries({ en: ENGLISH, ...TRANSLATIONS }));
const RIGHT_TO_LEFT = ['ar', 'he'];

export interface Phrasebook {
  language: { tag: string; isRightToLeft: boolean };
  say(phrase: keyof Phrases, what?: string): string;
}

/** In the first of `locales` that there are words for, or in English. A browser may send any text as its locale. */
export function phrasebook(locales: (string | undefined)[], site: string): Phrasebook {
  const tags = locales.map((locale) => locale?.toLowerCase().split(/[-_]/)[0] ?? '');
  const tag = tags.find((each) => LANGUAGES.has(each)) ?? 'en';
  const phrases = LANGUAGES.get(tag) ?? ENGLISH;
  return {
    language: { tag, isRightToLeft: RIGHT_TO_LEFT.includes(tag) },
    say: (phrase, what = '') =>
      phrases[phrase].replace(/\{(site|what)\}/g, (_, name) => (name === 'site' ? site : what)),
  };
}
