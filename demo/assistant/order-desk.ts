import { ToolError } from 'foyer-chat';
import { entry } from '../ledger.js';
import { itemsOf, type Order, progressOf, type Shop, type ShopData, totalOf } from '../shop/orders.js';

export interface OrderView {
  id: string;
  status: Order['status'];
  items: string;
  total: number;
  progress: string;
  address: string;
}

export function viewOf(order: Order): OrderView {
  const { id, status, address } = order;
  return { id, status, items: itemsOf(order), total: totalOf(order), progress: progressOf(order), address };
}

/** Whose orders they are comes from the verified user, never from an argument. */
export function ordersOf(data: ShopData, user: { id: string }): Order[] {
  return data.customer.id === user.id ? data.orders : [];
}

/** Finds one of the user's orders, and refuses unless it has the status that an action needs. */
export function findOrder(
  data: ShopData,
  user: { id: string },
  id: string,
  needs?: [Order['status'], action: string],
): Order {
  const order = ordersOf(data, user).find((candidate) => candidate.id === id.toUpperCase());
  if (!order) throw new ToolError(`There is no order ${id} on this account.`);
  if (needs && order.status !== needs[0]) {
    const when = needs[0] === 'Preparing' ? 'only before it ships' : 'only once, after delivery';
    throw new ToolError(`Order ${order.id} is ${order.status.toLowerCase()}. An order can be ${needs[1]} ${when}.`);
  }
  return order;
}

/** Makes a change and writes it in the ledger. A refusal is written there too. */
export function record<Result>(shop: Shop, act: (data: ShopData) => [text: string, result: Result]): Result {
  try {
    return shop.change((data) => {
      const [text, result] = act(data);
      data.entries.push(entry('Shop', text));
      return result;
    });
  } catch (error) {
    if (error instanceof ToolError)
      shop.change((data) => data.entries.push(entry('Shop', `Refused: ${error.message}`)));
    throw error;
  }
}
