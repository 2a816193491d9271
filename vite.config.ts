import { fileURLToPath } from 'node:url';
import { build, defineConfig, type Plugin } from 'vite';
import { finishedChat } from './widget/build/finished-chat.js';
import { packedLocales } from './widget/build/packed-locales.js';
import { asciiOnly, plainImports, privateLit, stableEntries, tightTemplates } from './widget/build/plugins.js';
import { precompress } from './widget/build/precompress.js';
import { textOnlySocket } from './widget/build/text-only-socket.js';
import { locales } from './widget/locales/locales.js';

const root = fileURLToPath(new URL('.', import.meta.url));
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
        plugins: [tightTemplates(), asciiOnly(), precompress()],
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
  plugins: [
    tightTemplates(),
    privateLit(),
    textOnlySocket(),
    packedLocales(),
    plainImports(),
    stableEntries(),
    finishedChat(),
    precompress(),
    loader(),
  ],
  build: {
    target,
    outDir: 'dist/browser',
    reportCompressedSize: false,
    modulePreload: false,
    rolldownOptions: {
      checks: { bundlerTimings: false },
      input: { chat: 'widget/chat/index.ts' },
      preserveEntrySignatures: 'strict',
      output: { entryFileNames: 'widget/[name]-[hash].js', chunkFileNames: 'widget/[name]-[hash].js' },
    },
  },
});
