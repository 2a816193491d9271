import type { Context } from 'koa';

/** The fields of a posted form. One that is over the limit has none. */
export async function readForm(context: Context, maxBytes: number): Promise<URLSearchParams> {
  let form = '';
  for await (const chunk of context.req.iterator({ destroyOnReturn: false })) {
    form += chunk;
    if (form.length > maxBytes) {
      context.set('connection', 'close');
      return new URLSearchParams();
    }
  }
  return new URLSearchParams(form);
}
