import { readFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import express, { type Response } from 'express';
import { transformWithOxc } from 'vite';
import type { Html } from '../html.js';
import type { Ledger } from '../ledger.js';
import { accountView } from './account.js';
import { artOf, ICON } from './art.js';
import { cartPage, checkoutPage, productPage } from './buying-pages.js';
import { PRODUCTS } from './catalogue.js';
import { ARTICLES } from './help.js';
import { ordersOf, placeOrder, type Shop, type ShopData } from './orders.js';
import { articlePage, homePage, layout, missingPage, type Page, type Site } from './pages.js';

interface SiteOptions extends Site {
  url: string;
  shop: Shop;
  partners: Ledger[];
  signUser(customer: ShopData['customer']): Promise<string>;
  consoleLink(): Promise<string>;
}

/** The shop's website. Everyone who visits is the one demo customer. */
export async function shopSite(options: SiteOptions): Promise<RequestListener> {
  const { shop, url } = options;
  const ledgers = [shop, ...options.partners];
  const source = (name: string): Promise<string> => readFile(new URL(`browser/${name}`, import.meta.url), 'utf8');
  const styles = await source('shop.css');
  const account = (): Html =>
    accountView(
      ordersOf(shop.data, shop.data.customer),
      ledgers.flatMap((ledger) => ledger.data.entries),
    );
  const show = (response: Response, page: Page): unknown => response.send(layout(options, shop.data.customer, page));

  const app = express();
  // The assistant admits one origin, so other names for this server lead to that one.
  app.use((request, response, next) =>
    request.headers.host === new URL(url).host ? next() : response.redirect(url + request.path),
  );
  app.get('/', (_, response) => show(response, homePage(account())));
  app.get('/shop.css', (_, response) => response.type('css').send(styles));
  for (const name of ['shop', 'cart']) {
    const { code } = await transformWithOxc(await source(`${name}.ts`), `${name}.ts`);
    app.get(`/${name}.js`, (_, response) => response.type('js').send(code));
  }
  app.get('/cart', (_, response) => show(response, cartPage()));
  app.get('/checkout', (_, response) => show(response, checkoutPage()));
  app.get('/icon.svg', (_, response) => response.type('svg').send(ICON.text));
  for (const article of ARTICLES) app.get(`/help/${article.id}`, (_, response) => show(response, articlePage(article)));
  for (const item of PRODUCTS) {
    app.get(`/products/${item.id}`, (_, response) => show(response, productPage(item)));
    app.get(`/art/${item.id}.svg`, (_, response) => response.type('svg').send(artOf(item).text));
  }

  app.get('/assistant-token', async (_, response) => {
    response
      .set('Cache-Control', 'no-store')
      .type('text')
      .send(await options.signUser(shop.data.customer));
  });

  app.get('/live', (_, response) => {
    response.writeHead(200, { 'Content-Type': 'text/event-stream', 'Cache-Control': 'no-store' });
    const send = (): unknown => response.write(`retry: 1000\ndata: ${JSON.stringify(account().text)}\n\n`);
    for (const ledger of ledgers) {
      ledger.on('change', send);
      response.on('close', () => ledger.off('change', send));
    }
    send();
  });

  app.post(['/reset', '/staff', '/orders'], (request, response, next) =>
    (request.headers.origin ?? url) === url
      ? next()
      : response.status(403).send('Only the shop’s own page can do that.'),
  );
  app.post('/orders', express.urlencoded(), (request, response) =>
    response.redirect(303, placeOrder(shop, request.body ?? {}) ? '/?ordered#account' : '/checkout'),
  );
  app.post('/staff', async (_, response) => response.redirect(303, await options.consoleLink()));
  app.post('/reset', (_, response) => {
    for (const ledger of ledgers) ledger.reset();
    return response.redirect(303, '/');
  });

  app.use((_, response) => show(response.status(404), missingPage()));
  return app;
}
