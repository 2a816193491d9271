import type { Plugin } from 'vite';
import en from '../locales/en.js';
import { locales } from '../locales/locales.js';

const KEYS = Object.keys(en) as (keyof typeof en)[];

/** A translation ships as its strings alone, in the order of the English ones, whose keys the chat already has. */
export function packedLocales(): Plugin {
  return {
    name: 'foyer:packed-locales',
    enforce: 'pre',
    async load(id) {
      const name = /\/widget\/locales\/(\w+)\.ts$/.exec(id)?.[1] ?? '';
      if (name === 'locales') {
        const entries = Object.keys(locales).map((code) => `${code}: () => import('./${code}.js').then(unpack)`);
        return `import en from './en.js';
          const unpack = (packed) => ({ default: Object.fromEntries(Object.keys(en).map((key, at) => [key, packed.default[at]])) });
          export const locales = { ${entries.join()} };`;
      }
      const strings = (await locales[name]?.())?.default;
      return strings && `export default ${JSON.stringify(KEYS.map((key) => strings[key]))};`;
    },
  };
}
