export interface Product {
  id: string;
  name: string;
  summary: string;
  /** In dollars. */
  price: number;
  keywords: string;
  shape: 'bag' | 'kettle' | 'mug' | 'dripper';
  colour: string;
}

export const PRODUCTS: Product[] = [
  {
    id: 'first-light',
    name: 'First Light',
    summary: 'Light roast from Ethiopia. Peach and jasmine.',
    price: 19,
    keywords: 'coffee beans filter fruity floral',
    shape: 'bag',
    colour: '#e9a23b',
  },
  {
    id: 'harbour',
    name: 'Harbour Blend',
    summary: 'Medium roast for every day. Cocoa and hazelnut.',
    price: 16,
    keywords: 'coffee beans espresso chocolate nutty',
    shape: 'bag',
    colour: '#1f6b63',
  },
  {
    id: 'night-crossing',
    name: 'Night Crossing',
    summary: 'Dark roast from Sumatra. Molasses and cedar.',
    price: 17,
    keywords: 'coffee beans espresso strong bold',
    shape: 'bag',
    colour: '#33406b',
  },
  {
    id: 'low-tide',
    name: 'Low Tide Decaf',
    summary: 'Decaf from Colombia. Toffee and red apple.',
    price: 18,
    keywords: 'coffee beans decaffeinated evening',
    shape: 'bag',
    colour: '#c9604a',
  },
  {
    id: 'kettle',
    name: 'Gooseneck Kettle',
    summary: 'A slow, steady pour. 0.9 litres.',
    price: 64,
    keywords: 'gear equipment brewing gift',
    shape: 'kettle',
    colour: '#2c3a3a',
  },
  {
    id: 'dripper',
    name: 'Ceramic Dripper',
    summary: 'Brews two cups, with a glass server.',
    price: 32,
    keywords: 'gear equipment brewing filter gift',
    shape: 'dripper',
    colour: '#d98668',
  },
  {
    id: 'mug',
    name: 'Stoneware Mug',
    summary: 'Sea-green glaze. Holds 350 ml.',
    price: 22,
    keywords: 'gear cup gift',
    shape: 'mug',
    colour: '#5c9a8d',
  },
  {
    id: 'high-summer',
    name: 'High Summer',
    summary: 'Coarse ground for cold brew. Cherry and cola.',
    price: 18,
    keywords: 'coffee iced',
    shape: 'bag',
    colour: '#8a4a6b',
  },
];

export function product(id: string): Product {
  const found = PRODUCTS.find((candidate) => candidate.id === id);
  if (!found) throw new Error(`The catalogue has no product "${id}".`);
  return found;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(2)}`;
}

function words(text: string): string[] {
  return (text.toLowerCase().match(/\p{L}{3,}/gu) ?? []).map((word) => word.replace(/s$/, ''));
}

const FILLER = new Set(words('and for from with the two'));

/** The products that match the most words of the query; all of them for an empty one. */
export function searchProducts(query: string): Product[] {
  const wanted = words(query).filter((word) => !FILLER.has(word));
  const scores = PRODUCTS.map(({ name, summary, keywords }) => {
    const known = words(`${name} ${summary} ${keywords} products`);
    return wanted.filter((word) => known.includes(word)).length;
  });
  const best = Math.max(...scores, wanted.length > 0 ? 1 : 0);
  return PRODUCTS.filter((_, index) => scores[index] === best);
}
