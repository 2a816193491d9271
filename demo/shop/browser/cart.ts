// The cart, which lives in the browser alone, and the page tools by which the assistant uses it.
{
  const shop: { customer: string; prices: Record<string, number>; most: number } = JSON.parse(
    document.body.dataset.shop ?? '',
  );
  const key = `cart of ${shop.customer}`;
  const dollars = (amount: number): string => `$${amount.toFixed(2)}`;
  const read = (): Record<string, number> => JSON.parse(localStorage.getItem(key) ?? '{}');
  const refusal = (message: string): Error => Object.assign(new Error(message), { name: 'ToolError' });
  const write = (selector: string, text: string, within: ParentNode = document): void =>
    within.querySelector(selector)?.replaceChildren(text);

  const contents = (): { lines: { product: string; quantity: number; price: number }[]; total: number } => {
    const lines = Object.entries(read()).map(([product, quantity]) => ({
      product,
      quantity,
      price: quantity * (shop.prices[product] ?? 0),
    }));
    return { lines, total: lines.reduce((sum, { price }) => sum + price, 0) };
  };

  const draw = (): void => {
    const { lines, total } = contents();
    document.body.classList.toggle('shopping', lines.length > 0);
    write('#count', `${lines.reduce((sum, { quantity }) => sum + quantity, 0)}`);
    write('#total', dollars(total));
    for (const row of document.querySelectorAll<HTMLElement>('#cart [data-product]')) {
      const line = lines.find(({ product }) => product === row.dataset.product);
      row.hidden = !line;
      write('.quantity', `${line?.quantity}`, row);
      write('.price', dollars(line?.price ?? 0), row);
    }
  };

  const save = (cart: Record<string, number>): void => {
    localStorage.setItem(key, JSON.stringify(cart));
    draw();
  };

  const add = ({ product, quantity }: { product: string; quantity: number }): object => {
    const cart = read();
    const inCart = (cart[product] ?? 0) + quantity;
    if (inCart > shop.most) throw refusal(`A cart holds at most ${shop.most} of each product.`);
    save({ ...cart, [product]: inCart });
    return { product, inCart, total: contents().total };
  };

  const remove = ({ product }: { product: string }): object => {
    const { [product]: removed, ...rest } = read();
    if (!removed) throw refusal(`${product} is not in your cart.`);
    save(rest);
    return { product, removed, total: contents().total };
  };

  Foyer('tool', { name: 'add_to_cart', execute: add });
  Foyer('tool', { name: 'remove_from_cart', execute: remove });
  Foyer('tool', { name: 'view_cart', execute: contents });

  const buying = document.querySelector<HTMLFormElement>('#buy');
  const { product = '' } = buying?.dataset ?? {};
  if (product) Foyer('setContext', { product });
  buying?.addEventListener('submit', (event) => {
    event.preventDefault();
    try {
      add({ product, quantity: Number(new FormData(buying).get('quantity')) });
      write('output', `${read()[product]} in your cart.`, buying);
    } catch (error) {
      write('output', (error as Error).message, buying);
    }
  });

  for (const row of document.querySelectorAll<HTMLElement>('#cart [data-product]'))
    row.querySelector('button')?.addEventListener('click', () => remove({ product: row.dataset.product ?? '' }));

  const order = document.querySelector<HTMLFormElement>('#order');
  const noteField = order?.querySelector('textarea');
  if (noteField) {
    Foyer('tool', {
      name: 'add_gift_note',
      execute: ({ note }: { note: string }) => {
        if (contents().lines.length === 0) throw refusal('Put something in your cart first.');
        noteField.value = note;
      },
    });
  }
  order?.addEventListener('formdata', ({ formData }) => formData.set('cart', JSON.stringify(read())));
  if (new URLSearchParams(location.search).has('ordered')) {
    localStorage.removeItem(key);
    history.replaceState(null, '', '/#account');
  }

  for (const event of ['storage', 'pageshow']) addEventListener(event, draw);
  draw();
}
