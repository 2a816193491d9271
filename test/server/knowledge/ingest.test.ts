import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, rename, rm, symlink, truncate, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ingest, READER_LIMITS } from '../../../server/knowledge/ingest/ingest.js';
import { Knowledge } from '../../../server/knowledge/knowledge.js';
import { ReaderPool } from '../../../server/knowledge/reading/reader-pool.js';
import { testDb } from '../../support/database.js';
import { LONG } from '../../support/long.js';
import { PNG, pdfOf } from './samples.js';

// By default each run starts a process of its own, as `foyer ingest` does in its test.
const readers = new ReaderPool(READER_LIMITS);
let database;
let knowledge;
beforeAll(async () => {
  database = await testDb();
  knowledge = await Knowledge.open({
    db: database.db,
    log: pino({ level: 'silent' }),
    embedder: async () => undefined,
  });
});
afterAll(async () => {
  readers.close();
  await knowledge.close();
  await database.close();
});

function namespace() {
  const base = knowledge.forTenant(randomUUID());
  return {
    run: (source, options = {}) => ingest(source, { knowledge: base, namespace: 'help', readers, ...options }),
    best: async (query) => (await base.search('help', query))[0],
    base,
  };
}

async function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
}

async function folderOf(files) {
  const folder = await mkdtemp(join(tmpdir(), 'foyer help '));
  onTestFinished(() => rm(folder, { recursive: true }));
  await write(folder, files);
  return folder;
}

describe('a folder', () => {
  test('is read in every format, and a second run changes only what changed', async () => {
    const { run, best, base } = namespace();
    await base.put('help', { id: 'manual', text: 'Put through the API' });
    const folder = await folderOf({
      'returns.md': '# Returns\nWithin thirty days.',
      'more help/shipping.HTML': '<title>Shipping</title><nav>Careers</nav><p>By courier.</p>',
      'opening-hours.txt': 'Closed on Sundays.',
      'warranty.pdf': await pdfOf([[11, 'Tents are covered for two years.']], { info: { Title: 'Warranty' } }),
      'logo.png': PNG,
      '.git/notes.txt': 'Hidden',
    });
    const progress = [];
    const first = await run(folder, {
      baseUrl: 'https://acme.example/help/',
      onProgress: (step) => progress.push(step),
    });
    expect(first).toMatchObject({
      added: ['more help/shipping.HTML', 'opening-hours.txt', 'returns.md', 'warranty.pdf'],
      skipped: ['logo.png'],
      failed: [],
    });
    expect(progress.map(({ done, total }) => `${done}/${total}`)).toEqual(['1/4', '2/4', '3/4', '4/4']);
    expect(await best('courier')).toMatchObject({
      title: 'Shipping',
      url: 'https://acme.example/help/more%20help/shipping.HTML',
    });
    expect(await best('tents')).toMatchObject({ title: 'Warranty' });
    expect(await best('sunday')).toMatchObject({ title: 'Opening hours' });
    expect(await best('careers')).toBeUndefined();

    await rm(join(folder, 'opening-hours.txt'));
    await write(folder, { 'returns.md': '# Returns\nWithin sixty days.', 'warranty.pdf': '%PDF-1.7\nbroken' });
    expect(await run(folder)).toMatchObject({
      added: [],
      changed: ['returns.md'],
      unchanged: ['more help/shipping.HTML'],
      removed: ['opening-hours.txt'],
      failed: [{ name: 'warranty.pdf' }],
    });
    expect(await best('tents')).toMatchObject({ text: 'Tents are covered for two years.' });
    expect(await best('API')).toMatchObject({ documentId: 'manual' });
  });

  test('names each bad file with its cause, and reads the rest', async () => {
    const pdf = await pdfOf([[11, 'Sound']]);
    const cases = {
      'binary.txt': [PNG, 'a .png file, not text'],
      'cut.pdf': [pdf.subarray(0, 300), 'corrupt'],
      'deep.html': ['<div>'.repeat(6000), 'nested too deeply'],
      'empty.md': ['', 'empty'],
      'encrypted.pdf': [await pdfOf([[11, 'Secret']], { userPassword: 'x' }), 'encrypted'],
      'huge.txt': ['', '50 MB'],
      'letter.doc': ['PK', 'Save it as .docx'],
      'login.pdf': ['<!DOCTYPE html><p>Sign in', 'a web page, not a PDF'],
      'pdf.md': [pdf, 'a PDF, not Markdown'],
      'scan.pdf': [await pdfOf([]), 'scanned'],
      'shell.html': ['<div id="app"></div><script>draw()</script>', 'drawn by a script'],
    };
    const folder = await folderOf(
      Object.fromEntries(Object.entries(cases).map(([name, [content]]) => [name, content])),
    );
    await truncate(join(folder, 'huge.txt'), 51 * 2 ** 20);
    await write(folder, { 'sound.pdf': pdf });
    expect(await namespace().run(folder)).toMatchObject({
      added: ['sound.pdf'],
      failed: Object.entries(cases).map(([name, [, cause]]) => ({ name, cause: expect.stringContaining(cause) })),
    });
  });

  test.runIf(LONG)('never overwrites a file of the same name from another folder, but follows a move', async () => {
    const { run, base } = namespace();
    const root = await folderOf({ 'shop/index.md': 'Walrus', 'blog/index.md': 'Penguin' });
    await run(join(root, 'shop'));
    expect(await run(join(root, 'blog'))).toMatchObject({ added: ['blog/index.md'], removed: [] });
    expect(await run(join(root, 'blog', 'index.md'))).toMatchObject({ unchanged: ['blog/index.md'] });
    await rename(join(root, 'shop'), join(root, 'store'));
    await run(join(root, 'store'));
    expect((await base.list('help')).documents.map(({ id }) => id)).toEqual(['blog/index.md', 'index.md']);
  });

  test.runIf(LONG)(
    'is one source behind a link that moves, or in a new checkout, and loses nothing by being empty',
    async () => {
      const { run, base } = namespace();
      const root = await folderOf({
        '1/help/a.md': 'Walrus',
        '1/help/b.md': 'Penguin',
        '1/help/c.md': 'Seal',
        '2/help/a.md': 'Narwhal',
        '2/help/c.md': 'Seal',
        '3/help/a.md': 'Orca',
      });
      const release = async (name) => {
        await rm(join(root, 'current'), { force: true });
        await symlink(join(root, name), join(root, 'current'), 'junction');
        return run(join(root, 'current', 'help'));
      };
      await release('1');
      expect(await release('2')).toMatchObject({ added: [], changed: ['a.md'], removed: ['b.md'] });
      expect(await run(join(root, '2', 'help'))).toMatchObject({ added: [], removed: [] });
      await rm(join(root, '2'), { recursive: true });
      expect(await run(join(root, '3', 'help'))).toMatchObject({ added: [], changed: ['a.md'], removed: ['c.md'] });
      await rm(join(root, '3', 'help', 'a.md'));
      await expect(run(join(root, '3', 'help'))).rejects.toThrow('has no Markdown');
      expect((await base.list('help')).documents).toHaveLength(1);
    },
  );

  test('that is missing or holds no documents is an error', async () => {
    const folder = await folderOf({ 'logo.png': PNG });
    await expect(namespace().run(folder)).rejects.toThrow('has no Markdown, HTML, text, CSV, Word, Excel or PDF');
    await expect(namespace().run(join(folder, 'halp'))).rejects.toThrow('no such file or folder');
  });
});

describe('a site', () => {
  /** A page is its content, a status, or `{ location }`. */
  async function siteOf(pagesAt) {
    const server = createServer((request, response) => {
      const page = pages[request.url] ?? 404;
      if (page.location) return response.writeHead(302, page).end();
      const type = /\.\w+$/.test(request.url) ? 'application/octet-stream' : 'text/html';
      response.writeHead(typeof page === 'number' ? page : 200, { 'Content-Type': type });
      response.end(typeof page === 'number' ? '' : page);
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}`;
    const pages = pagesAt(url);
    return { url, pages };
  }
  const urlset = (...urls) =>
    `<?xml version="1.0"?><urlset>${urls.map((url) => `<url><loc> ${url} </loc><image:image><image:loc>/i.png</image:loc></image:image></url>`).join('')}</urlset>`;

  test('is read through a sitemap index, and loses a page only when its sitemaps surely have', async () => {
    const { run, best } = namespace();
    const { url, pages } = await siteOf((at) => ({
      '/map.xml': `<sitemapindex><sitemap><loc>${at}/one.xml</loc></sitemap><sitemap><loc>${at}/two.xml.gz</loc></sitemap></sitemapindex>`,
      '/one.xml': urlset(`${at}/a?x=1&amp;y=2`, `${at}/gone`),
      '/two.xml.gz': gzipSync(urlset(`${at}/b`)),
      '/a?x=1&y=2': '<h1>Returns</h1>Walrus',
      '/b': '<h1>Shipping</h1>Penguin',
    }));
    expect(await run(`${url}/map.xml`)).toMatchObject({
      added: [`${url}/a?x=1&y=2`, `${url}/b`],
      failed: [{ name: `${url}/gone`, cause: 'The server answered 404.' }],
    });
    expect(await best('penguin')).toMatchObject({ title: 'Shipping', url: `${url}/b` });
    for (const broken of [500, urlset(`${url}/b`).slice(0, 45)]) {
      pages['/two.xml.gz'] = broken;
      expect((await run(`${url}/map.xml`)).removed).toEqual([]);
    }
    pages['/two.xml.gz'] = urlset();
    expect((await run(`${url}/map.xml`)).removed).toEqual([`${url}/b`]);
  });

  test('is read by the sitemap in its robots.txt, without leaving the site', async () => {
    const other = await siteOf(() => ({ '/b': '<p>Elsewhere' }));
    const { url } = await siteOf((at) => ({
      '/': '<p>Home',
      '/robots.txt': `Sitemap: ${at}/pages.xml`,
      '/pages.xml': urlset(`${at}/a`, `${other.url}/b`),
      '/a': '<p>Walrus',
    }));
    expect(await namespace().run(url)).toMatchObject({ added: [`${url}/a`], failed: [{ name: `${other.url}/b` }] });
  });

  test.runIf(LONG)('loses nothing while its sitemap is out of order, or a page with links is blank', async () => {
    const { run } = namespace();
    const { url, pages } = await siteOf((at) => ({
      '/': '<p>Home <a href="/a">A</a>',
      '/sitemap.xml': urlset(`${at}/`, `${at}/a`, `${at}/b`),
      '/a': '<p>Walrus <a href="/c">C</a>',
      '/b': '<p>Penguin',
      '/c': '<p>Seal',
    }));
    await run(url);
    pages['/sitemap.xml'] = 503;
    expect(await run(url)).toMatchObject({ removed: [], failed: [{ name: `${url}/sitemap.xml` }] });
    Object.assign(pages, { '/sitemap.xml': 404, '/a': '<script src="/app.js"></script>' });
    expect(await run(url)).toMatchObject({ removed: [], failed: [{ name: `${url}/a` }] });
  });

  test.runIf(LONG)('is followed as a browser follows it', async () => {
    const { run, best } = namespace();
    const other = await siteOf(() => ({ '/': '<p>Elsewhere' }));
    const links = [
      'old',
      'moved',
      'based',
      'caf%C3%A9',
      'caf%c3%a9#top',
      'café',
      'frames',
      'app',
      'away',
      'private',
      'terms.odt',
    ];
    const queries = ['article?id=1&utm_source=x', 'based?ref=nav', 'cart?add-to-cart=7', '/HELP/based'];
    const based =
      '<base href="/help/deep/"><link rel=stylesheet href="/site.css"><p>Mug <i class=was>$12</i> $8 <a href=b>B</a>';
    const { url, pages } = await siteOf(() => ({
      '/start/': '<meta http-equiv="Refresh" content="0; URL=\'../help/\'">',
      '/help/': `<p>Help ${[...links, ...queries].map((link) => `<a href="${link}">.</a>`).join('')}`,
      '/help/old': { location: 'new/page' },
      '/help/new/page': '<p>Walrus <map><area href="sibling"></map>',
      '/help/new/sibling': '<p>Narwhal',
      '/help/moved': '<meta http-equiv=refresh content="2;url=/policies/returns"><p>This page has moved.',
      '/policies/returns': '<p>Penguin <a href="jobs">Jobs</a>',
      '/help/based': based,
      '/help/based?ref=nav': based,
      '/HELP/based': based,
      '/site.css': '.was { text-decoration: line-through }',
      '/help/deep/b': `<p>Seal <iframe src="${other.url}/"></iframe>`,
      '/help/caf%C3%A9': '<p>Coffee',
      '/help/frames': '<frameset><frame src="/framed"></frameset>',
      '/framed': '<p>Orca',
      '/help/app': '<div id=root>Loading…</div><script src=app.js></script>',
      '/help/away': { location: `${other.url}/` },
      '/help/private': { location: '/login' },
      '/login': '<p>Sign in <input type=password>',
      '/help/terms.odt': 'PK',
      '/help/article?id=1': '<p>Dolphin',
    }));
    const said = (path, cause) => ({ name: url + path, cause: expect.stringContaining(cause) });
    const paths =
      '/framed /help/ /help/article?id=1 /help/based /help/caf%C3%A9 /help/deep/b /help/new/page /help/new/sibling /policies/returns';
    const summary = await run(`${url}/start/`);
    expect(summary.added.map((id) => id.replace('HELP', 'help')).sort()).toEqual(
      paths.split(' ').map((path) => url + path),
    );
    expect(summary).toMatchObject({
      failed: [said('/help/app', 'script'), said('/help/private', 'sign-in')],
      warnings: [said('/help/away', 'another site'), said('/help/deep/b', 'frame'), said('/help/terms.odt', '.docx')],
    });
    expect((await best('mug')).text).toBe('Mug ~~$12~~ $8 B');

    pages['/map.xml'] = urlset(`${url}/help/frames`, `${url}/help/moved`);
    const listed = namespace();
    expect((await listed.run(`${url}/map.xml`)).added).toEqual([`${url}/framed`, `${url}/help/moved`]);
    expect((await listed.best('penguin')).url).toBe(`${url}/help/moved`);
    pages['/help/frames'] = 503;
    expect((await listed.run(`${url}/map.xml`)).removed).toEqual([]);
  });

  test('without a sitemap is read by its links, and a page alone is only that', async () => {
    const { run } = namespace();
    const { url, pages } = await siteOf(() => ({
      '/help/': '<nav><a href="a#top">A</a><a href="/blog">Blog</a><a href="index.html">Up</a></nav><p>Help',
      '/help/a': '<p>Walrus <a href="b.txt">B</a>',
      '/help/b.txt': 'Penguin',
      '/blog': '<p>News <a href="/help/">Help</a>',
    }));
    expect(await run(`${url}/help/`)).toMatchObject({
      added: [`${url}/help/`, `${url}/help/a`, `${url}/help/b.txt`],
      failed: [],
    });
    expect((await run(`${url}/blog`)).added).toEqual([`${url}/blog`]);
    pages['/help/a'] = 503;
    expect((await run(`${url}/help/`)).removed).toEqual([]);
    pages['/help/a'] = 404;
    expect((await run(`${url}/help/`)).removed).toEqual([`${url}/help/a`, `${url}/help/b.txt`]);
    await expect(run(`${url}/nothing`)).rejects.toThrow('answered 404');
  });
});
