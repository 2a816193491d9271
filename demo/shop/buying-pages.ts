import { type Html, html } from '../html.js';
import { artOf } from './art.js';
import { dollars, PRODUCTS, type Product } from './catalogue.js';
import { ADDRESS, MAX_QUANTITY } from './orders.js';
import { type Page, productList } from './pages.js';

const ASK = 'Put two of these in my cart and take me to checkout';

export function productPage(item: Product): Page {
  const content = html`
    <section class="product">
      <span class="picture">${artOf(item)}</span>
      <div>
        <h1>${item.name}</h1>
        <p class="price">${dollars(item.price)}</p>
        <p>${item.summary}</p>
        <form id="buy" data-product="${item.name}">
          <label>Quantity <input name="quantity" type="number" value="1" min="1" max="${MAX_QUANTITY}" required></label>
          <button class="primary">Add to cart</button>
          <output></output>
        </form>
        <div id="try">
          <h2>Or ask the assistant</h2>
          <div class="chips"><button data-send="${ASK}">${ASK}</button></div>
        </div>
      </div>
    </section>
    ${productList('More from the roastery', PRODUCTS.filter((other) => other !== item).slice(0, 4))}`;
  return { title: item.name, content };
}

export function cartPage(): Page {
  const content = html`<article><h1>Your cart</h1>${lines()}<a class="primary filled" href="/checkout">Go to checkout</a></article>`;
  return { title: 'Your cart', content };
}

export function checkoutPage(): Page {
  const content = html`<article>
    <h1>Checkout</h1>
    ${lines()}
    <form id="order" class="checkout filled" method="post" action="/orders">
      <input type="hidden" name="cart">
      <label>Deliver to <input name="address" value="${ADDRESS}" maxlength="200" required></label>
      <label>Gift note <textarea name="note" rows="2" maxlength="200"></textarea></label>
      <button class="primary">Place order</button>
    </form>
  </article>`;
  return { title: 'Checkout', content };
}

/** Every product has a line. The browser shows those that are in its cart. */
function lines(): Html {
  return html`<ul class="orders lines" id="cart">
    ${PRODUCTS.map(
      (item) => html`<li data-product="${item.name}" hidden>
        <span class="picture">${artOf(item)}</span>
        <div>
          <p><a href="/products/${item.id}">${item.name}</a> <span class="price"></span></p>
          <p class="quiet">Quantity <b class="quantity"></b> · <button aria-label="Remove ${item.name}">Remove</button></p>
        </div>
      </li>`,
    )}
    <li class="filled"><div><b>Total</b> <b class="price" id="total"></b></div></li>
    <li class="empty unfilled"><p>Your cart is empty. <a href="/#products">Find a coffee</a></p></li>
  </ul>`;
}
