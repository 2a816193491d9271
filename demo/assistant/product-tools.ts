import { defineTool, type Tool } from 'foyer-chat';
import { searchProducts } from '../shop/catalogue.js';

export function productTools(shopUrl: string): Tool[] {
  const search = defineTool({
    name: 'search_products',
    title: 'Search the shop',
    description: 'Search the coffee and brewing gear on sale, with prices.',
    intents: ['what is on sale', 'recommend a coffee', 'show me your products', 'price of a kettle, mug or dripper'],
    risk: 'read',
    input_schema: {
      type: 'object',
      properties: {
        query: { type: 'string', title: 'Search for', description: 'Keywords, or nothing for the whole range' },
      },
      required: ['query'],
      additionalProperties: false,
    },
    output_hints: {
      kind: 'list',
      path: 'products',
      title: '{name}',
      subtitle: '{summary}',
      url: '{url}',
      image: '{image}',
      fields: [{ path: 'price', label: 'Price', format: 'money', currency: 'USD' }],
    },
    run: ({ query }) => ({
      products: searchProducts(query).map(({ id, name, summary, price }) => ({
        name,
        summary,
        price,
        url: `${shopUrl}/products/${id}`,
        image: `${shopUrl}/art/${id}.svg`,
      })),
    }),
  });
  return [search];
}
