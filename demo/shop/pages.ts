import { type Html, html } from '../html.js';
import { artOf, LOGO } from './art.js';
import { dollars, PRODUCTS, type Product, product } from './catalogue.js';
import { ARTICLES, type Article } from './help.js';
import { MAX_QUANTITY, type ShopData } from './orders.js';
import { SUGGESTIONS } from './suggestions.js';

export interface Site {
  foyerUrl: string;
  tenant: string;
  model: string;
  offlineModel: boolean;
}

export interface Page {
  title: string;
  content: Html;
}

export function layout(site: Site, customer: ShopData['customer'], { title, content }: Page): string {
  const prices = Object.fromEntries(PRODUCTS.map(({ name, price }) => [name, price]));
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Tern Coffee</title>
  <link rel="icon" href="/icon.svg">
  <link rel="stylesheet" href="/shop.css">
  <script src="/shop.js" defer></script>
  <script src="/cart.js" defer></script>
  <script src="${site.foyerUrl}/widget.js" data-tenant="${site.tenant}" async></script>
</head>
<body data-shop="${JSON.stringify({ customer: customer.id, prices, most: MAX_QUANTITY })}">
  <aside class="notice" aria-label="About this demo">
    <p><strong>Foyer demo.</strong> ${
      site.offlineModel
        ? html`Running with no language model. Set <code>ANTHROPIC_API_KEY</code> and restart to use Claude.`
        : html`Running on <code>${site.model}</code>.`
    }</p>
    <form method="post" action="/staff" target="_blank"><button>Staff console</button></form>
    <form method="post" action="/reset"><button>Reset demo</button></form>
  </aside>
  <header>
    <a class="brand" href="/">${LOGO} Tern Coffee</a>
    <nav><a href="/#products">Shop</a><a href="/#account">Orders</a><a href="/#help">Help</a></nav>
    <span class="customer">${customer.name}</span>
    <a class="cart" href="/cart">Cart <span id="count">0</span></a>
  </header>
  <main>${content}</main>
  <footer>Tern Coffee and its partners are made up. Nothing here is sold, charged or shipped.</footer>
</body>
</html>`.text;
}

export function homePage(account: Html): Page {
  const content = html`
    <section class="hero">
      <div>
        <h1>Good coffee,<br>a long way from ordinary.</h1>
        <p>Roasted on the coast, and at your door in four days.</p>
      </div>
      <div class="shelf">${['dripper', 'first-light', 'low-tide'].map((id) => artOf(product(id)))}</div>
    </section>
    <div class="columns">
      <section id="account">${account}</section>
      <section id="try">
        <h2>Ask the assistant</h2>
        ${SUGGESTIONS.map(
          ({ heading, note, messages }) => html`
            <h3>${heading} <span class="quiet">${note}</span></h3>
            <div class="chips">${messages.map((message) => html`<button data-send="${message}">${message}</button>`)}</div>`,
        )}
      </section>
    </div>
    ${productList('From the roastery', PRODUCTS)}
    ${helpIndex('Help centre', ARTICLES)}`;
  return { title: 'Small-batch roasters', content };
}

export function articlePage(article: Article): Page {
  const content = html`
    <article>
      <h1>${article.title}</h1>
      ${article.sections.map(([heading, text]) => html`<h2>${heading}</h2><p>${text}</p>`)}
    </article>
    ${helpIndex(
      'More help',
      ARTICLES.filter((other) => other !== article),
    )}`;
  return { title: article.title, content };
}

export function missingPage(): Page {
  const content = html`<article><h1>Page not found</h1><p><a href="/">Back to the shop</a></p></article>`;
  return { title: 'Page not found', content };
}

export function productList(heading: string, items: Product[]): Html {
  return html`<section id="products">
    <h2>${heading}</h2>
    <ul class="products">${items.map(
      (item) => html`<li><a href="/products/${item.id}">
        <span class="picture">${artOf(item)}</span>
        <h3>${item.name} <span class="price">${dollars(item.price)}</span></h3>
        <p class="quiet">${item.summary}</p>
      </a></li>`,
    )}</ul>
  </section>`;
}

function helpIndex(heading: string, articles: Article[]): Html {
  return html`<section id="help">
    <h2>${heading}</h2>
    <div class="articles">${articles.map(
      ({ id, title, summary }) => html`<a href="/help/${id}"><h3>${title}</h3><p class="quiet">${summary}</p></a>`,
    )}</div>
  </section>`;
}
