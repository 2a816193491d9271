import { ToolError } from 'foyer-chat';
import { entry } from '../ledger.js';
import { customerOf, itemsOf, type Order, progressOf, type Shop, type ShopData, totalOf } from '../shop/orders.js';

export interface OrderView {
  id: string;
  customer: string;
  status: Order['status'];
  items: string;
  total: number;
  progress: string;
  address: string;
  /** As YYYY-MM-DD. */
  delivery: string;
}

export function viewOf(data: ShopData, order: Order): OrderView {
  const { id, status, address, delivery } = order;
  const customer = customerOf(data, order);
  return {
    id,
    customer,
    status,
    items: itemsOf(order),
    total: totalOf(order),
    progress: progressOf(order),
    address,
    delivery,
  };
}

/** Finds anyone's order. Who may see or change it is for the rules to say. */
export function findOrder(data: ShopData, id: string): Order {
  const order = data.orders.find((candidate) => candidate.id === id.toUpperCase());
  if (!order) throw new ToolError(`There is no order ${id}.`);
  return order;
}

/** Makes a change and writes it in the ledger. */
export function record<Result>(shop: Shop, act: (data: ShopData) => [text: string, result: Result]): Result {
  return shop.change((data) => {
    const [text, result] = act(data);
    data.entries.push(entry('Shop', text));
    return result;
  });
}
