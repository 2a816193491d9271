import { fileURLToPath } from 'node:url';
import { build, defineConfig, type Plugin } from 'vite';
import { asciiOnly, compactStyles, stableEntries, unindent } from './widget/build/plugins.js';
import { precompress } from './widget/build/precompress.js';
import en from './widget/locales/en.js';
import { locales } from './widget/locales/locales.js';

const root = fileURLToPath(new URL('.', import.meta.url));
const litGlobal = `${root}widget/chat/lit-global.ts`;
const target = 'es2022';

/** These strings in every language. */
async function wordsFor(keys: (keyof typeof en)[]): Promise<Record<string, Record<string, string>>> {
  const all = Object.entries({ en: async () => ({ default: en }), ...locales }).map(async ([code, load]) => {
    const strings = (await load()).default;
    return [code, Object.fromEntries(keys.map((key) => [key, strings[key]]))];
  });
  return Object.fromEntries(await Promise.all(all));
}

/** The loader is a classic script, and the greeter and the facade must share no file with the chat, so each has a build of its own. */
function beforeTheChat(): Plugin {
  return {
    name: 'foyer:before-the-chat',
    async writeBundle({ dir }) {
      const { en: _, ...opens } = await wordsFor(['open']);
      const labels = Object.entries(opens).map(([code, { open }]) => [code, open]);
      const greeter = await wordsFor(['dismiss']);
      const facade = await wordsFor([
        'name',
        'subtitle',
        'greeting',
        'placeholder',
        'send',
        'close',
        'unavailable',
        'retry',
      ]);
      const files = [
        ['widget/loader/loader.ts', 'iife', 'widget.js', { OPEN_LABELS: Object.fromEntries(labels) }],
        ['widget/greeter/greeter.ts', 'es', 'widget/greeter.js', { WORDS: greeter }],
        ['widget/facade/facade.ts', 'es', 'widget/facade.js', { WORDS: facade }],
      ] as const;
      for (const [entry, format, file, define] of files) {
        await build({
          root,
          configFile: false,
          publicDir: false,
          logLevel: 'warn',
          define,
          plugins: [compactStyles(), format === 'iife' && asciiOnly(), precompress()],
          build: {
            target,
            outDir: dir,
            emptyOutDir: false,
            lib: { entry, formats: [format], name: 'Foyer', fileName: () => file },
            rolldownOptions: { output: { minify: true, comments: false } },
          },
        });
      }
    },
  };
}

export default defineConfig({
  root,
  base: './',
  // Whatever NODE_ENV says.
  resolve: { conditions: ['browser', 'module', 'production'] },
  publicDir: false,
  plugins: [compactStyles(), unindent(), stableEntries(), precompress(), beforeTheChat()],
  build: {
    target,
    outDir: 'dist/browser',
    reportCompressedSize: false,
    // A library gets none of Vite's preloader, which reads and writes the page's head.
    lib: { entry: { chat: 'widget/chat/index.ts' }, formats: ['es'] },
    rolldownOptions: {
      // Socket.IO does not say so itself, and would bring `io()` and its cache along with `Manager`.
      treeshake: { moduleSideEffects: [{ test: /socket\.io-client/, sideEffects: false }] },
      // What the later chunks share with the chat stays in the chat, which is then one request.
      preserveEntrySignatures: 'allow-extension',
      optimization: { inlineConst: { mode: 'all' } },
      checks: { bundlerTimings: false },
      transform: {
        inject: { globalThis: [litGlobal, 'litGlobal'], litPropertyMetadata: [litGlobal, 'litPropertyMetadata'] },
      },
      output: {
        entryFileNames: 'widget/[name]-[hash].js',
        chunkFileNames: 'widget/[name]-[hash].js',
        minify: true,
        topLevelVar: false,
        comments: false,
        // Chromium then compiles the whole file as it downloads, and not each function on the main thread at its first call.
        postBanner: ({ isEntry }) => (isEntry ? '//# allFunctionsCalledOnLoad' : ''),
      },
    },
  },
});
