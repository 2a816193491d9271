import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'vite';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { compileScript, parse } from 'vue/compiler-sfc';
import { snippetsOf } from '../package/markdown.js';
import { linkedProject, typeErrors } from '../package/project.js';
import { calls, resultsIn, textIn } from '../support/stage.js';
import { startSite } from './widget-site.js';

/** The manual's snippets, by the file name on their first line. */
const FILES = Object.fromEntries(
  ['typescript', 'tsx', 'vue']
    .flatMap((language) => snippetsOf('docs/guides/frameworks.md', language))
    .map((code) => [/[\w-]+\.\w+/.exec(code)[0], code]),
);

/** Each app shows a product at /product, and nothing anywhere else. */
const APPS = {
  'React and Next.js': `
    import { createElement as h, StrictMode, useState } from 'react';
    import { createRoot } from 'react-dom/client';
    import { Assistant } from './assistant';
    import { Product } from './product';
    function App() {
      const [url, setUrl] = useState('/product');
      window.go = setUrl;
      return h(StrictMode, null, h(Assistant), url === '/product' && h(Product, { sku: 'MUG-1' }));
    }
    createRoot(document.querySelector('main')).render(h(App));`,
  Vue: `
    import { createApp, h, KeepAlive, ref } from 'vue';
    import { usePageTool } from './foyer-vue';
    import Product from './Product.vue.ts';
    const url = ref('/product');
    createApp({
      setup() {
        usePageTool('open_page', (args) => void (url.value = args.url));
        return () => h(KeepAlive, () => (url.value === '/product' ? h(Product, { sku: 'MUG-1' }) : h('hr')));
      },
    }).mount('main');`,
};

/** A project with React, Vue, and a stand-in for the one function of Next.js that the manual uses. */
function project() {
  const root = linkedProject();
  for (const name of ['react', 'react-dom', 'vue'])
    symlinkSync(resolve('node_modules', name), join(root, 'node_modules', name), 'junction');
  const next = join(root, 'node_modules', 'next');
  mkdirSync(next);
  writeFileSync(join(next, 'navigation.js'), 'export const useRouter = () => ({ push: (url) => go(url) });');
  writeFileSync(join(next, 'navigation.d.ts'), 'export function useRouter(): { push(href: string): void };');
  return root;
}

let site;
beforeAll(async () => {
  site = await startSite();
});
afterEach(() => site.closePages());
afterAll(() => site?.close());

it('has helpers that compile against the built package', async () => {
  const typed = Object.entries(FILES).filter(([name]) => !name.endsWith('.vue'));
  const options = { module: 'Preserve', jsx: 'react-jsx' };
  expect(await typeErrors(project(), Object.fromEntries(typed), options)).toBe('');
});

it.each(Object.keys(APPS))('ties a tool and the context to a component in %s', async (framework) => {
  const tenant = await site.tenant({
    page_tools: { add_to_cart: { description: 'Add', confirmation: 'none', parameters: { quantity: 'integer' } } },
    agents: { shop: { description: 'Shop', tools: ['add_to_cart', 'open_page'] } },
  });
  const root = project();
  const vue = compileScript(parse(FILES['Product.vue']).descriptor, { id: 'product', inlineTemplate: true }).content;
  for (const [name, code] of Object.entries({ ...FILES, 'Product.vue.ts': vue, 'main.js': APPS[framework] }))
    writeFileSync(join(root, name), code.replace('https://chat.example.com', site.url).replace('acme', tenant));
  const { output } = await build({
    root,
    configFile: false,
    logLevel: 'error',
    oxc: { jsx: { runtime: 'automatic', development: false } },
    build: { write: false, minify: false, rolldownOptions: { input: join(root, 'main.js'), onLog: () => {} } },
  });
  const script = site.publish(output[0].code, { 'content-type': 'text/javascript' });
  const { page, open, type, shown, errors } = await site.visit(
    `<main></main><script type="module" src="${script}"></script>`,
  );

  site.stage.script((request) => {
    const [result] = resultsIn(request);
    const said = request.purpose.query;
    if (result) return `${said} gave ${result.content}`;
    return said === 'Leave' ? calls(['open_page', { url: '/elsewhere' }]) : calls(['add_to_cart', { quantity: 2 }]);
  });
  await open();
  await type('Add');
  await shown('Add gave {"inCart":2}');
  await type('More');
  await shown('More gave {"inCart":4}');
  expect(await page.locator('main .beside-chat').innerText()).toBe('4 in your cart');
  expect(textIn(site.stage.requests.at(-1))).toContain('MUG-1');

  await type('Leave');
  await shown('Leave gave {"url"');
  expect(site.stage.requests.at(-1).tools.map(({ name }) => name)).toEqual(['open_page']);
  await type('Again');
  await shown('cannot do that');
  expect(textIn(site.stage.requests.at(-1))).not.toContain('MUG-1');
  expect(errors).toEqual([]);
});
