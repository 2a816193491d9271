// What the seeded customers are called and ask. It is all model-written.

const subject = (reply: string, ...questions: string[]) => ({ reply, questions });

export const SUBJECTS = {
  known: [
    'Are returns free?',
    'How long does a refund take?',
    'When will my order be sent?',
    'Can I return a sale item?',
    'My vase arrived damaged, what now?',
    'Do I get a tracking link?',
    'Wie lange dauert die Rückerstattung?',
    '¿Las devoluciones son gratuitas?',
  ],
  unknown: [
    subject(
      'Yes, tick “Gift wrap” at the checkout. It costs €3 an item.',
      'Do you gift wrap?',
      'Can you wrap it as a present?',
      'Is gift wrapping available?',
      'how much is gift wrap',
    ),
    subject(
      'We ship to Norway in five working days, and pay the customs.',
      'Do you ship to Norway?',
      'Can you deliver to Oslo?',
      'Is delivery to Norway possible?',
    ),
    subject(
      'Students get 10% off with a university address.',
      'Is there a student discount?',
      'Do students get money off?',
      'any discount for university students',
    ),
    subject(
      'You can pay in three parts on orders over €100.',
      'Can I pay in instalments?',
      'Do you offer monthly payments?',
      'Can I split the payment?',
    ),
    subject(
      'Wash linen at 30 degrees, and dry it flat.',
      'How do I wash the linen shirt?',
      'Can linen go in the washing machine?',
    ),
    subject(
      'Enter your VAT number at the checkout, and the invoice shows it.',
      'Can I get a VAT invoice?',
      'I need an invoice for my company',
    ),
    subject(
      'Ja, mit Rechnung ab der zweiten Bestellung.',
      'Kann ich auf Rechnung zahlen?',
      'Ist Kauf auf Rechnung möglich?',
    ),
    subject(
      'Our shirts run large, so take a size down.',
      'Do your shirts run small?',
      'Which shirt size should I take?',
    ),
    subject('We have no shop yet, only the website.', 'Do you have a physical store?', 'Where is your nearest store?'),
    subject('Gift cards last for two years.', 'When does my gift card expire?', 'How long is a voucher valid?'),
    subject(
      'Write to our wholesale team for a price list.',
      'Do you sell wholesale?',
      'Can I order in bulk for my hotel?',
    ),
    subject('Our openings are on the careers page.', 'Are you hiring?', 'How do I apply for a job?'),
  ],
};

const GIVEN = 'Kim Noor Luca Mei Omar Sofía Jonas Aiko Priya Tomás Zoë Ivan Amara Léa Yusuf Hana'.split(' ');
const FAMILY = 'Novak Okafor Rossi Chen Haddad García Müller Sato Patel Silva Dubois Petrov Berg'.split(' ');

export function customerOf(number: number) {
  const name = `${GIVEN[number % GIVEN.length]} ${FAMILY[number % FAMILY.length]}`;
  return { id: `u_${number}`, name, email: `customer${number}@example.com` };
}

/** Numbers from 0 to 1, the same at every run. */
export function generator(seed: number) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
