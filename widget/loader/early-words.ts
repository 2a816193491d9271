import { optionsIn } from '../chat/tag-options.js';
import type { Shell } from './shell.js';

export interface EarlyWords {
  /** English, where neither Foyer nor the site has the page's language. */
  lang: string;
  /** Takes a string's key, or a text that the site may have put another in place of. */
  say(text: string): string;
}

/** The words for what is drawn before the chat. `builtIn` is by language, and the build takes it from the locales. */
export function earlyWords({ appearance, options }: Shell, builtIn: Record<string, object>): EarlyWords {
  const { locale = appearance?.locale, strings } = optionsIn(options);
  const tag = locale || document.documentElement.lang || navigator.language;
  const language = tag.toLowerCase().replace(/[-_].*/, '');
  const sites = [appearance?.strings, strings];
  const words: Record<string, string> = Object.assign(
    { ...(builtIn[language] ?? builtIn.en) },
    ...sites.flatMap((all) => [all?.['*'], all?.[language], all?.[tag]]),
  );
  const isSpoken = builtIn[language] || sites.some((all) => all?.[language] ?? all?.[tag]);
  return { lang: isSpoken ? language : 'en', say: (text) => (Object.hasOwn(words, text) && words[text]) || text };
}
