import { minify } from 'terser';
import type { Plugin } from 'vite';

/** Chromium then compiles the whole file as it downloads, and not each function on the main thread at its first call. */
const COMPILE_HINT = '//# allFunctionsCalledOnLoad';
/** Socket.IO's private members. Lit's, which it shares between its copies, begin with `_$`. */
const PRIVATE_MEMBER = /^_[a-z]/;

/** The last pass over the chat. A second minifier finds half a kilobyte, gzipped, that the first leaves. */
export function finishedChat(): Plugin {
  return {
    name: 'foyer:finished-chat',
    async generateBundle(_, bundle) {
      for (const file of Object.values(bundle)) {
        if (file.type !== 'chunk' || !file.isEntry) continue;
        const { code } = await minify(file.code, {
          module: true,
          compress: { passes: 2 },
          mangle: { properties: { regex: PRIVATE_MEMBER } },
          format: { preamble: COMPILE_HINT },
        });
        file.code = code ?? this.error('The minifier gave no code.');
      }
    },
  };
}
