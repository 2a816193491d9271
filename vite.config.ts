import { fileURLToPath } from 'node:url';
import { build, defineConfig, type Plugin } from 'vite';
import { asciiOnly, compactStyles, stableEntries, unindent } from './widget/build/plugins.js';
import { precompress } from './widget/build/precompress.js';
import { locales } from './widget/locales/locales.js';

const root = fileURLToPath(new URL('.', import.meta.url));
const litGlobal = `${root}widget/chat/lit-global.ts`;
const target = 'es2022';

/** The loader is a classic script and the chat is a module, so the loader needs a build of its own. */
function loader(): Plugin {
  return {
    name: 'foyer:loader',
    async writeBundle({ dir }) {
      const labels: Record<string, string> = {};
      for (const [code, load] of Object.entries(locales)) labels[code] = (await load()).default.open;
      await build({
        root,
        configFile: false,
        publicDir: false,
        logLevel: 'warn',
        define: { OPEN_LABELS: JSON.stringify(labels) },
        plugins: [compactStyles(), asciiOnly(), precompress()],
        build: {
          target,
          outDir: dir,
          emptyOutDir: false,
          lib: { entry: 'widget/loader/loader.ts', formats: ['iife'], name: 'Foyer', fileName: () => 'widget.js' },
        },
      });
    },
  };
}

export default defineConfig({
  root,
  base: './',
  // Whatever NODE_ENV says.
  resolve: { conditions: ['browser', 'module', 'production'] },
  publicDir: false,
  plugins: [compactStyles(), unindent(), stableEntries(), precompress(), loader()],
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
      checks: { bundlerTimings: false },
      transform: {
        inject: { globalThis: [litGlobal, 'litGlobal'], litPropertyMetadata: [litGlobal, 'litPropertyMetadata'] },
      },
      output: {
        entryFileNames: 'widget/[name]-[hash].js',
        chunkFileNames: 'widget/[name]-[hash].js',
        minify: true,
        comments: false,
        // Chromium then compiles the whole file as it downloads, and not each function on the main thread at its first call.
        postBanner: ({ isEntry }) => (isEntry ? '//# allFunctionsCalledOnLoad' : ''),
      },
    },
  },
});
