import { randomUUID } from 'node:crypto';
import type { Entry } from '../ledger.js';
import { Store } from '../store.js';
import { PRODUCTS, product } from './catalogue.js';

export interface Order {
  id: string;
  /** Default: the demo's customer. */
  customer?: string;
  status: 'Preparing' | 'Shipped' | 'Delivered' | 'Cancelled' | 'Refunded';
  items: { product: string; quantity: number }[];
  /** Calendar dates, as YYYY-MM-DD. */
  placed: string;
  delivery: string;
  address: string;
  giftNote?: string;
}

export interface ShopData {
  /** A reset makes a new customer, so that the assistant too starts afresh: no conversations, installs or connections. */
  customer: { id: string; name: string };
  orders: Order[];
  entries: Entry[];
}

export type Shop = Store<ShopData>;

export const ADDRESS = '12 Example Street, Portland, 97201';
export const MAX_QUANTITY = 20;

const day = (offset: number): string => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);

export function openShop(file: string): Shop {
  return new Store(file, firstDay);
}

function firstDay(): ShopData {
  const one = (id: string): Order['items'][number] => ({ product: id, quantity: 1 });
  const address = ADDRESS;
  return {
    customer: { id: `customer-${randomUUID()}`, name: 'Demo customer' },
    orders: [
      {
        id: 'TC-1043',
        status: 'Preparing',
        items: [one('kettle'), one('first-light')],
        placed: day(0),
        delivery: day(4),
        address,
      },
      {
        id: 'TC-1042',
        status: 'Shipped',
        items: [{ product: 'harbour', quantity: 2 }],
        placed: day(-2),
        delivery: day(1),
        address,
      },
      {
        id: 'TC-1041',
        status: 'Delivered',
        items: [one('mug'), one('low-tide')],
        placed: day(-12),
        delivery: day(-8),
        address,
      },
      {
        id: 'TC-1040',
        status: 'Delivered',
        items: [one('kettle'), { product: 'dripper', quantity: 2 }],
        placed: day(-20),
        delivery: day(-16),
        address,
      },
      {
        id: 'TC-2077',
        customer: 'another-customer',
        status: 'Preparing',
        items: [one('night-crossing')],
        placed: day(0),
        delivery: day(4),
        address: '80 Sample Avenue, Eugene, 97401',
      },
    ],
    entries: [],
  };
}

/** Places the order that the checkout's form describes. False if it describes none. */
export function placeOrder(shop: Shop, form: Record<string, unknown>): boolean {
  const items = itemsIn(String(form.cart));
  const [address, giftNote] = [form.address, form.note].map((text) =>
    String(text ?? '')
      .trim()
      .slice(0, 200),
  );
  if (items.length === 0 || !address) return false;
  shop.change((data) => {
    const id = `TC-${Math.max(3000, ...data.orders.map((order) => Number(order.id.slice(3)))) + 1}`;
    data.orders.unshift({ id, status: 'Preparing', items, placed: day(0), delivery: day(4), address, giftNote });
  });
  return true;
}

function itemsIn(cart: string): Order['items'] {
  try {
    const quantities = JSON.parse(cart);
    return PRODUCTS.map(({ id, name }) => ({ product: id, quantity: quantities[name] })).filter(
      ({ quantity }) => Number.isInteger(quantity) && quantity > 0 && quantity <= MAX_QUANTITY,
    );
  } catch {
    return [];
  }
}

export function customerOf(data: ShopData, order: Order): string {
  return order.customer ?? data.customer.id;
}

export function ordersOf(data: ShopData, user: { id: string }): Order[] {
  return data.orders.filter((order) => customerOf(data, order) === user.id);
}

export function totalOf(order: Order): number {
  return order.items.reduce((sum, item) => sum + product(item.product).price * item.quantity, 0);
}

export function itemsOf(order: Order): string {
  return order.items
    .map((item) => `${item.quantity > 1 ? `${item.quantity} × ` : ''}${product(item.product).name}`)
    .join(', ');
}

export function isFinished(order: Order): boolean {
  return order.status !== 'Preparing' && order.status !== 'Shipped';
}

export function progressOf(order: Order): string {
  const day = new Date(order.delivery).toLocaleDateString('en-US', {
    weekday: 'short',
    month: 'short',
    day: 'numeric',
    timeZone: 'UTC',
  });
  return {
    Preparing: `At the roastery, due ${day}`,
    Shipped: `With the courier, due ${day}`,
    Delivered: `Left at the door on ${day}`,
    Cancelled: 'You will not be charged',
    Refunded: 'The money is on its way back',
  }[order.status];
}
