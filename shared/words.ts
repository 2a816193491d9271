/** `order_id`, `orderId` and `order-id` all become `Order id`. */
export function humanise(name: string): string {
  const words = name
    .replace(/(\p{Ll}|\d)(\p{Lu})/gu, '$1 $2')
    .replace(/[\s_.\-/]+/g, ' ')
    .trim()
    .toLowerCase();
  return sentence(words);
}

/** Cuts `text` to `max` characters and marks the cut, never inside a surrogate pair. */
export function shorten(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function sentence(message: string): string {
  return message.charAt(0).toUpperCase() + message.slice(1);
}
