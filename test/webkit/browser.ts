import { startContext } from './context.js';

/** WebKitGTK, with the part of Playwright's `Browser` that the tests use. */
export function launchWebKit() {
  const started = [];
  const contexts = () => started.filter((context) => context.isOpen());
  async function newContext(options) {
    const context = await startContext(options);
    started.push(context);
    return context;
  }
  return {
    contexts,
    newContext,
    newPage: async (options) => (await newContext(options)).newPage(),
    close: () => Promise.all(contexts().map((context) => context.close())),
  };
}
