import { generate, parse } from 'css-tree';
import type { Plugin } from 'vite';

/** A minifier leaves template literals alone, so the widget's own `css` ones are printed again without spaces and comments. */
export function compactStyles(): Plugin {
  return {
    name: 'foyer:compact-styles',
    transform: {
      filter: { id: /\/widget\/(chat\/styles\/\w+|loader\/launcher|greeter\/bubble|facade\/styles)\.ts$/ },
      handler: (code) =>
        code.replace(/(?<=\bcss`)[^`]+/g, (rules) => generate(parse(rules, { parseCustomProperty: true }))),
    },
  };
}

/** The same goes for `html` ones, where a line's indentation means nothing. */
export function unindent(): Plugin {
  return {
    name: 'foyer:unindent',
    transform: { filter: { id: /\/widget\/(chat|cards)\/[\w-]+\.ts$/ }, handler: (code) => code.replace(/^ +/gm, '') },
  };
}

/** The two files whose names never change. Each only points at this build's hashed chat. */
export function stableEntries(): Plugin {
  return {
    name: 'foyer:stable-entries',
    generateBundle(_, bundle) {
      const chat = Object.values(bundle).find((file) => file.type === 'chunk' && file.isEntry)?.fileName ?? '';
      // The loader retries with a query string. The chunk takes it only if it must, since later pieces import it without.
      const forLoader = `export default import("../${chat}").catch(()=>import("../${chat}"+new URL(import.meta.url).search)).then(async c=>(await c.ready,c));\n`;
      const forBundlers = `if (typeof customElements !== "undefined") import("./${chat}").then(async (chat) => (await chat.ready, chat.define()));\n`;
      this.emitFile({ type: 'asset', fileName: 'widget/chat.js', source: forLoader });
      this.emitFile({ type: 'asset', fileName: 'element.js', source: forBundlers });
    },
  };
}

/** A classic script is decoded in the page's character set, which may be any. */
export function asciiOnly(): Plugin {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return {
    name: 'foyer:ascii-only',
    generateBundle(_, bundle) {
      for (const file of Object.values(bundle)) {
        if (file.type === 'chunk') file.code = file.code.replace(/[\u0080-\uffff]/g, escaped);
      }
    },
  };
}
