export interface Article {
  id: string;
  title: string;
  summary: string;
  sections: [heading: string, text: string][];
}

/** Served as the shop's help centre, and put into the assistant's knowledge. */
export const ARTICLES: Article[] = [
  {
    id: 'shipping',
    title: 'Shipping and delivery',
    summary: 'Costs, times and where we send to.',
    sections: [
      [
        'How much does shipping cost?',
        'Shipping is free in the United States on orders of $30 or more. Below that it costs $5.',
      ],
      [
        'How long does delivery take?',
        'We roast on weekdays and ship the next morning. Delivery takes two to four working days.',
      ],
      [
        'Do you ship to Canada or Europe?',
        'We ship to Canada for $12, in five to eight working days, with duties included. We do not ship to Europe or other countries yet.',
      ],
    ],
  },
  {
    id: 'returns',
    title: 'Returns and refunds',
    summary: 'Thirty days to change your mind.',
    sections: [
      [
        'What is your return policy?',
        'You can return brewing gear within 30 days of delivery, in its box, for a full refund. If a coffee is not to your taste, keep the bag and we will refund it anyway.',
      ],
      [
        'When will my money arrive?',
        'A refund goes back to the card that you paid with, and arrives in three to five working days.',
      ],
      ['What if something arrives broken?', 'We refund damaged items in full, and you need not send them back.'],
    ],
  },
  {
    id: 'brewing',
    title: 'Brewing and storage',
    summary: 'Recipes, and keeping beans fresh.',
    sections: [
      [
        'How do I brew a pour-over?',
        'Use 15 g of medium-fine coffee to 250 g of water at 94 °C. Wet the grounds, wait 40 seconds, then pour slowly in circles. It should finish in about three minutes.',
      ],
      [
        'How do I make cold brew?',
        'Steep 80 g of coarse coffee in a litre of cold water for 16 hours, then strain it. It keeps for a week in the fridge.',
      ],
      [
        'How should I store my beans?',
        'Store beans in their bag, sealed, in a cool and dark cupboard. They stay fresh for six weeks after roasting. Keep them out of the fridge, where they take up moisture.',
      ],
    ],
  },
];

export function markdownOf(article: Article): string {
  return article.sections.map(([heading, text]) => `## ${heading}\n\n${text}`).join('\n\n');
}
