/** The things to try that the page offers. Each is sent to the assistant as it stands. */
export const SUGGESTIONS: { heading: string; note: string; messages: string[] }[] = [
  {
    heading: 'Orders',
    note: 'Nothing changes until you confirm.',
    messages: [
      'Where is order TC-1042?',
      'Cancel order TC-1043',
      'Change the delivery address of TC-1043',
      'Refund order TC-1041',
      'Delete my order history',
    ],
  },
  {
    heading: 'The shop’s rules',
    note: 'Too late, not yours, and one for staff.',
    messages: ['Cancel order TC-1042', 'Where is order TC-2077?', 'Refund order TC-1040'],
  },
  {
    heading: 'Products and help',
    note: 'Answers cite the help centre.',
    messages: ['Do you sell decaf coffee?', 'What is your return policy?', 'How should I store my beans?'],
  },
  {
    heading: 'On the page',
    note: 'The cart is in your browser, with no API.',
    messages: ['Add a mug to my cart and take me to checkout'],
  },
  {
    heading: 'Partner services',
    note: 'Added and signed in to from the chat.',
    messages: ['How many reward points do I have?', 'Add a coffee tasting to my calendar', 'Book a courier pickup'],
  },
];
