import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { referenceFiles } from '../../scripts/reference/pages.js';
import { readTests } from '../../server/management/tests/read-tests.js';
import { tenantConfigSchema } from '../../shared/config/config.js';
import { PAGES, snippetsOf } from './markdown.js';
import { linkedProject, typeErrors } from './project.js';

/** Their YAML is OpenAPI's, or is run by tutorial.test.ts. */
const NOT_CONFIGS = ['docs/guides/openapi.md', 'docs/tutorial.md'];

const prose = (page: string) => readFileSync(page, 'utf8').replace(/^```[\s\S]*?^```$/gm, '');
const anchorsOf = (page: string) =>
  [...prose(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it('has no broken link', () => {
  const broken = PAGES.flatMap((page) =>
    [
      ...prose(page)
        .replace(/`[^`\n]*`/g, '')
        .matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

it('lists every page in the README', () => {
  expect(PAGES.slice(1).filter((page) => !prose('README.md').includes(`(${page})`))).toEqual([]);
});

it('has the reference that the schemas give now', () => {
  for (const [page, text] of referenceFiles())
    expect(readFileSync(page, 'utf8'), `${page} is out of date. Run: npm run docs:reference`).toBe(text);
});

it('has TypeScript snippets that compile against the built package', async () => {
  const snippets = PAGES.flatMap((page) =>
    snippetsOf(page, 'ts').map((code, index) => [`${basename(page, '.md')}-${index + 1}.ts`, `${code}\nexport {};`]),
  );
  const context = ['context.d.ts', readFileSync('test/package/snippet-context.d.ts', 'utf8')];
  expect(await typeErrors(linkedProject(), Object.fromEntries([context, ...snippets]))).toBe('');
});

it('shows only configs and tests that fit their schemas', () => {
  const configs = PAGES.filter((page) => !NOT_CONFIGS.includes(page)).flatMap((page) =>
    snippetsOf(page, 'yaml').map((text) => ({ page, text })),
  );
  expect(configs).not.toEqual([]);
  for (const { page, text } of configs) {
    const written = parse(text);
    const faults = written.steps ? readTests(text).mistakes : tenantConfigSchema.safeParse(written).error?.issues;
    expect(faults ?? [], `${page}:\n${text}`).toEqual([]);
  }
});

it('troubleshoots only messages that the source has', () => {
  const source = ['server', 'shared', 'widget']
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
    .flatMap((path) => (path.endsWith('.ts') ? readFileSync(path, 'utf8') : []))
    .join('\n');
  const messages = [...prose('docs/reference/troubleshooting.md').matchAll(/^\| `(.+?)` \|/gm)].map(([, text]) => text);
  const asTemplate = (message: string) =>
    new RegExp(message.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replaceAll('…', '\\$\\{.+\\}'));
  expect(messages).not.toEqual([]);
  expect(messages.filter((message) => !asTemplate(message).test(source))).toEqual([]);
});

it('names only files and npm scripts that exist', () => {
  const text = PAGES.map((page) => readFileSync(page, 'utf8')).join('\n');
  const paths = text.match(/(?<=[` ])(server|widget|shared|scripts|test|docs)\/[\w./-]*(\/|\.(ts|md|yaml))(?=[` ])/g);
  const scripts = text.match(/(?<=npm run )[\w:]+/g);
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
  expect(scripts.filter((name) => !manifest.scripts[name])).toEqual([]);
});

it("maps every one of the server's folders", () => {
  const folders = readdirSync('server', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.filter(({ name }) => !prose('CONTRIBUTING.md').includes(`\`server/${name}/\``))).toEqual([]);
});
