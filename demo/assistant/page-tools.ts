import type { TenantConfigInput } from 'foyer-chat';
import { PRODUCTS } from '../shop/catalogue.js';
import { ARTICLES } from '../shop/help.js';

const product = { type: 'string', title: 'Product', enum: PRODUCTS.map(({ name }) => name) };
const total = { path: 'total', label: 'Cart total', format: 'money', currency: 'USD' } as const;

/** The cart exists only in the browser. This says what its tools are, and `shop/browser/cart.ts` has their functions. */
export const PAGE_TOOLS: TenantConfigInput['page_tools'] = {
  add_to_cart: {
    title: 'Add to your cart',
    description: 'Put a product in the cart.',
    intents: ['I want to buy these', 'I’ll take these'],
    output_hints: { kind: 'record', title: '{product}', fields: [{ path: 'inCart', label: 'In your cart' }, total] },
    input_schema: {
      properties: { product, quantity: { type: 'integer', title: 'Quantity', minimum: 1, default: 1 } },
      required: ['product', 'quantity'],
      additionalProperties: false,
    },
  },
  remove_from_cart: {
    title: 'Remove from your cart',
    description: 'Remove a product from the cart.',
    output_hints: { kind: 'record', title: 'Removed {product}', fields: [total] },
    input_schema: { properties: { product }, required: ['product'], additionalProperties: false },
  },
  view_cart: {
    title: 'Look in your cart',
    description: 'List what is in the cart, with its total.',
    intents: ['what is in my cart'],
    risk: 'read',
    output_hints: {
      kind: 'table',
      path: 'lines',
      heading: 'Your cart',
      fields: ['product', 'quantity', { path: 'price', format: 'money', currency: 'USD' }],
    },
  },
  add_gift_note: {
    title: 'Add a gift note',
    description: 'Write a gift note on the order. Only the checkout page can do this.',
    confirmation: 'none',
    input_schema: {
      properties: { note: { type: 'string', title: 'Note', maxLength: 200 } },
      required: ['note'],
      additionalProperties: false,
    },
  },
  open_page: {
    pages: {
      checkout: '/checkout',
      cart: '/cart',
      home: '/',
      orders: '/#account',
      ...Object.fromEntries(PRODUCTS.map(({ id, name }) => [name, `/products/${id}`])),
      ...Object.fromEntries(ARTICLES.map(({ id, title }) => [title, `/help/${id}`])),
    },
  },
};
