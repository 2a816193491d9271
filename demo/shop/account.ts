import { type Html, html } from '../html.js';
import type { Entry } from '../ledger.js';
import { artOf } from './art.js';
import { dollars, product } from './catalogue.js';
import { itemsOf, type Order, progressOf, totalOf } from './orders.js';

/** The part of the home page that is redrawn whenever a service changes something. */
export function accountView(orders: Order[], entries: Entry[]): Html {
  const newestFirst = [...entries].sort((a, b) => b.at.localeCompare(a.at));
  return html`
    <h2>Your orders</h2>
    <ul class="orders">${orders.map(orderView)}${orders.length === 0 && html`<li class="empty">No orders. Reset the demo to get them back.</li>`}</ul>
    <h2>Activity</h2>
    <ol class="ledger">
      ${newestFirst.map(entryView)}
      ${entries.length === 0 && html`<li class="empty">Whatever the assistant does for you is recorded here.</li>`}
    </ol>`;
}

function orderView(order: Order): Html {
  const [first] = order.items;
  return html`<li id="${order.id}">
    <span class="picture">${first && artOf(product(first.product))}</span>
    <div>
      <h3>${order.id} <span class="status ${order.status.toLowerCase()}">${order.status}</span>
        <span class="price">${dollars(totalOf(order))}</span></h3>
      <p>${itemsOf(order)}</p>
      <p class="quiet">${progressOf(order)}${order.status === 'Preparing' && html`<br>${order.address}`}</p>
      ${!!order.giftNote && html`<p class="quiet">Gift note: ${order.giftNote}</p>`}
    </div>
  </li>`;
}

function entryView({ at, source, text }: Entry): Html {
  const time = new Date(at).toLocaleTimeString('en-US', { hour: 'numeric', minute: '2-digit', second: '2-digit' });
  return html`<li class="entry"><span>${text}</span><span class="quiet">${source} · <time datetime="${at}">${time}</time></span></li>`;
}
