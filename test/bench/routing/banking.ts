// Banking77 (github.com/PolyAI-LDN/task-specific-datasets), as tenants' configs and their customers' messages.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import Papa from 'papaparse';
import { humanise } from '../../../shared/words.js';

/** `agent` is absent where no agent covers the message. */
export interface Labelled {
  text: string;
  agent?: string;
}

/** Eight desks of a bank. The grouping is model-labelled: an intent goes to the first whose pattern fits its name. */
const DESKS: [name: string, description: string, intents: RegExp][] = [
  ['top_ups', 'Topping up the account', /top_up|topping_up|cheque|supported_cards|apple_pay/],
  ['cash', 'Cash withdrawals and cash machines', /cash|atm|swallowed/],
  ['transfers', 'Sending and receiving transfers', /transfer|beneficiary|receiving_money/],
  ['payments', 'Card payments, charges and refunds', /payment|refund|charged_twice|extra_charge/],
  ['currencies', 'Currencies and exchange rates', /exchange|fiat/],
  ['security', 'Lost and stolen cards and phones, PINs and passcodes', /lost|compromised|pin|passcode/],
  ['cards', 'Getting, activating and using cards', /card|contactless/],
  ['account', 'Opening and closing an account, personal details and identity checks', /./],
];

export function shuffled<Item>(items: Item[], seed: number): Item[] {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state;
  };
  return items
    .map((item) => ({ item, key: next() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}

async function read(folder: string, split: string, seed: number) {
  const text = await readFile(join(folder, `${split}.csv`), 'utf8');
  const { data } = Papa.parse<{ text: string; category: string }>(text, { header: true, skipEmptyLines: true });
  const rows = data.map((row) => ({ text: row.text.trim(), intent: row.category.toLowerCase().replace(/\W/g, '') }));
  return shuffled(rows, seed);
}

/** Examples always come from the training split. On that split, the messages are others of it: up to 40 an intent. */
export async function banking(folder: string, { split = 'test', seed = 1 } = {}) {
  const train = await read(folder, 'train', seed);
  const intents = [...new Set(train.map(({ intent }) => intent))].sort();
  const rowsOf = (intent: string) => train.filter((row) => row.intent === intent);
  const examples = (intent: string, count: number) =>
    rowsOf(intent)
      .slice(0, count)
      .map(({ text }) => text);
  const spare = () => intents.flatMap((intent) => rowsOf(intent).slice(10, 50));
  const asked = split === 'train' ? shuffled(spare(), seed + 1) : await read(folder, split, seed);
  const deskOf = (intent: string) => DESKS.find(([, , pattern]) => pattern.test(intent))?.[0];
  return {
    /** An agent for each intent, with ten examples. */
    byIntent(leftOut = 0) {
      const kept = shuffled(intents, seed).slice(leftOut);
      const agents = kept.map((intent) => [intent, { description: humanise(intent), intents: examples(intent, 10) }]);
      return {
        agents: Object.fromEntries(agents),
        messages: asked.map(
          ({ text, intent }): Labelled => ({ text, agent: kept.includes(intent) ? intent : undefined }),
        ),
      };
    },
    /** Eight agents, with two examples of each of their intents. */
    byDesk() {
      const agents = DESKS.map(([name, description]) => {
        const own = intents.filter((intent) => deskOf(intent) === name);
        return [name, { description, intents: own.flatMap((intent) => examples(intent, 2)) }];
      });
      return {
        agents: Object.fromEntries(agents),
        messages: asked.map(({ text, intent }): Labelled => ({ text, agent: deskOf(intent) })),
      };
    },
    /** A tool for each intent, which has only its name to go by. */
    asTools() {
      return { tools: intents, messages: asked };
    },
  };
}
