import type { Plugin } from 'vite';

/** Lit's styles, without its fallback to `<style>` elements, which a page's policy could forbid. */
const SHEETS_ONLY = `
  export const css = ([rules]) => { const sheet = new CSSStyleSheet(); sheet.replaceSync(rules); return sheet; };
  export const adoptStyles = (root, sheets) => { root.adoptedStyleSheets = sheets; };
  export const getCompatibleStyle = (sheet) => sheet;
  export let CSSResult, supportsAdoptingStyleSheets, unsafeCSS;`;

/**
 * Lit keeps its version lists and a cache on the global object, and names its Trusted Types policy `lit-html`.
 * On someone else's page the first is litter, and the second collides with the page's own copy of Lit.
 */
export function privateLit(): Plugin {
  const realm = '({trustedTypes:globalThis.trustedTypes,ShadowRoot:globalThis.ShadowRoot})';
  return {
    name: 'foyer:private-lit',
    enforce: 'pre',
    load: (id) => (id.endsWith('/@lit/reactive-element/css-tag.js') ? SHEETS_ONLY : undefined),
    transform(code, id) {
      if (!/node_modules\/(lit-html|lit-element|@lit)\//.test(id)) return;
      return code
        .replaceAll('globalThis', realm)
        .replace(/\w+\.\w+(?:Polyfill|Hydrate)Support\b/g, 'undefined')
        .replace(/\(\w+\.\w+Versions\?\?=\[\]\)\.push\("[\d.]+"\)/g, '0')
        .replace('Symbol.metadata??=Symbol("metadata"),', '')
        .replace('this[Symbol.metadata]', 'null')
        .replace('createPolicy("lit-html"', 'createPolicy("foyer"');
    },
  };
}

/** A minifier leaves template literals alone, so this takes the indentation out of `css` and `html` ones. */
export function tightTemplates(): Plugin {
  return {
    name: 'foyer:tight-templates',
    enforce: 'pre',
    transform(code, id) {
      if (!/\/widget\/(loader|chat|cards)\/.*\.ts$/.test(id)) return;
      return code
        .replace(/\bcss`([^`]*)`/g, (_, rules: string) => `css\`${tightCss(rules)}\``)
        .replace(/(?<=[>`])\n\s*(?=<|\$\{)|(?<=\})\n\s*(?=<|\$\{)/g, '')
        .replace(/\n\s+(?=[@.?]?[a-z-]+=["$])/g, ' ');
    },
  };
}

function tightCss(rules: string): string {
  return rules
    .replace(/\/\*.*?\*\//gs, '')
    .replace(/\s+/g, ' ')
    .replace(/ ?([{};,>]) ?/g, '$1')
    .replace(/: /g, ':')
    .replace(/ !/g, '!')
    .replace(/\b0\./g, '.')
    .replaceAll(';}', '}')
    .trim();
}

/** The two files whose names never change. Each only points at this build's hashed chat. */
export function stableEntries(): Plugin {
  return {
    name: 'foyer:stable-entries',
    generateBundle(_, bundle) {
      const chat = Object.values(bundle).find((file) => file.type === 'chunk' && file.isEntry)?.fileName ?? '';
      // The loader retries with a query string, which the chunk needs too.
      const forLoader = `export default import("../${chat}"+new URL(import.meta.url).search);\n`;
      const forBundlers = `if (typeof customElements !== "undefined") import("./${chat}").then((chat) => chat.define());\n`;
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

/** The translations import nothing, so Vite's preloader, which reads and writes the page's head, has no work here. */
export function plainImports(): Plugin {
  return {
    name: 'foyer:plain-imports',
    enforce: 'pre',
    load: (id) => (id === '\0vite/preload-helper.js' ? 'export const __vitePreload = (load) => load();' : undefined),
  };
}
