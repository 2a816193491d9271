import { canonicalJson } from '../../../../shared/json.js';
import { listIn, namesIn, textIn, valueAt } from './paths.js';

/** What a person fills in, as they typed it. */
export type Blanks = Partial<Record<Blank, string>>;
export type Blank = 'argument' | 'amount' | 'lookup' | 'key' | 'field' | 'values' | 'times' | 'hours' | 'detail';

/** The keys of a rule that its kind decides. */
export interface Condition {
  facts?: object;
  require?: string | boolean;
  bind?: object;
}

export interface RuleKind {
  title: string;
  about: string;
  blanks: Blank[];
  first: { name: string; message?: string; otherwise?: string };
  write(blanks: Blanks, tools: string[]): Condition;
  /** What the blanks would be, if the rule were of this kind. */
  guess(require: string, rule: unknown): Blanks;
}

/** In place of a number that is unclear. */
export const UNCLEAR = '?';
const MEMBER = String.raw`((?:\.\w*|\["(?:[^"\\]|\\.)*"\])+)`;

/** `customer.id` as CEL reaches it. */
function member(path = ''): string {
  return path
    .split('.')
    .map((key) => (/^([a-z_]\w*)?$/i.test(key) && key !== 'in' ? `.${key}` : `[${JSON.stringify(key)}]`))
    .join('');
}

function pathOf(reach = ''): string {
  return [...reach.matchAll(/\.(\w*)|\[("(?:[^"\\]|\\.)*")\]/g)]
    .map(([, plain, quoted = '']) => plain ?? unquoted(quoted))
    .join('.');
}

function unquoted(quoted: string): string {
  return quoted.slice(1, -1).replace(/\\(.)/g, '$1');
}

function listOf(items: string[]): string {
  return `[${items.map((item) => `"${item.replace(/["\\]/g, '\\$&')}"`).join(', ')}]`;
}

function lookedUp({ lookup = '', key = '', argument }: Blanks): object {
  return { record: { tool: lookup, arguments: { [key]: `args${member(argument)}` } } };
}

function lookupIn(rule: unknown): Blanks {
  const fact = valueAt(rule, ['facts', 'record']);
  const [key = ''] = namesIn(valueAt(fact, ['arguments']));
  return { lookup: textIn(valueAt(fact, ['tool'])), key, argument: pathOf(textIn(valueAt(fact, ['arguments', key]))) };
}

function captures(pattern: string, text: string): string[] {
  return new RegExp(`^${pattern}$`, 's').exec(text)?.slice(1) ?? [];
}

/** The rules that most sites need. Each is stored as an ordinary rule, and known again by its wording. */
export const RULE_KINDS: RuleKind[] = [
  {
    title: 'Only for signed-in customers',
    about: 'Visitors who are not signed in to your site are refused.',
    blanks: [],
    first: { name: 'Signed in', message: 'Please sign in first.' },
    write: () => ({ require: 'user.signed_in' }),
    guess: () => ({}),
  },
  {
    title: 'Only their own records',
    about: 'An order or a booking must belong to the customer who asks.',
    blanks: ['argument', 'lookup', 'key', 'field'],
    first: { name: 'Own records', message: 'That is not on your account.' },
    write: (blanks) => ({ facts: lookedUp(blanks), require: `string(record${member(blanks.field)}) == user.id` }),
    guess: (require, rule) => ({
      ...lookupIn(rule),
      field: pathOf(captures(String.raw`string\(record${MEMBER}\) == user\.id`, require)[0]),
    }),
  },
  {
    title: 'Up to an amount',
    about: 'A larger refund or credit goes to staff, or is refused.',
    blanks: ['argument', 'amount'],
    first: { name: 'Large amounts', message: 'That amount needs a second look.', otherwise: 'approve' },
    write: ({ argument, amount = '' }) => ({ require: `args${member(argument)} <= ${amount}`.trim() }),
    guess: (require) => {
      const [argument, amount] = captures(String.raw`args${MEMBER} <= ?([\d.?-]*)`, require);
      return { argument: pathOf(argument), amount };
    },
  },
  {
    title: 'Only in a certain state',
    about: 'For example, an order can be cancelled only before it ships.',
    blanks: ['argument', 'lookup', 'key', 'field', 'values'],
    first: { name: 'Right state', message: 'That can no longer be changed.' },
    write: (blanks) => {
      const values =
        blanks.values
          ?.split('\n')
          .map((value) => value.trim())
          .filter(Boolean) ?? [];
      return { facts: lookedUp(blanks), require: `string(record${member(blanks.field)}) in ${listOf(values)}` };
    },
    guess: (require, rule) => {
      const [field, list = ''] = captures(String.raw`string\(record${MEMBER}\) in (.*)`, require);
      return {
        ...lookupIn(rule),
        field: pathOf(field),
        values: list
          .match(/"(?:[^"\\]|\\.)*"/g)
          ?.map(unquoted)
          .join('\n'),
      };
    },
  },
  {
    title: 'Only so often',
    about: 'For example, two refunds a day for each signed-in customer.',
    blanks: ['times', 'hours'],
    first: { name: 'Not too often', message: 'You have reached the limit for now.' },
    // A visitor could start afresh by clearing their browser.
    write: ({ times = '', hours = '' }, tools) => ({
      require:
        `user.signed_in && actions.filter(a, a.tool in ${listOf(tools)} && a.at > now - duration("${hours}h")).size() < ${times}`.trim(),
    }),
    guess: (require) => {
      const [hours, times] = captures(String.raw`.*duration\("([\d.?-]*)h"\)\)\.size\(\) < ?([\d.?-]*)`, require);
      return { times, hours };
    },
  },
  {
    title: 'Always ask staff',
    about: 'Nothing happens until someone on your team approves it.',
    blanks: [],
    first: { name: 'Staff decide', message: 'A member of our team has to approve this.', otherwise: 'approve' },
    write: () => ({ require: false }),
    guess: () => ({}),
  },
  {
    title: 'Fill in who is asking',
    about: 'Foyer gives the tool the customer’s id or email, so nobody can name another.',
    blanks: ['argument', 'detail'],
    first: { name: 'Own account' },
    write: ({ argument = '', detail = 'id' }) => ({ bind: { [argument]: `user.${detail}` } }),
    guess: (_require, rule) => {
      const [argument = ''] = namesIn(valueAt(rule, ['bind']));
      return {
        argument,
        detail: captures(String.raw`user\.(id|email|name)`, textIn(valueAt(rule, ['bind', argument])))[0],
      };
    },
  },
];

/** The kind that would write exactly this rule. One that was changed by hand has none. */
export function kindOf(rule: unknown): { kind: RuleKind; blanks: Blanks } | undefined {
  const [facts, require, bind] = ['facts', 'require', 'bind'].map((key) => valueAt(rule, [key]));
  const written = canonicalJson({ facts: filled(facts), require, bind: filled(bind) });
  const tools = listIn(valueAt(rule, ['tools'])).map(textIn);
  if (valueAt(rule, ['when']) !== undefined) return undefined;
  return RULE_KINDS.map((kind) => ({ kind, blanks: kind.guess(textIn(require), rule) })).find(
    ({ kind, blanks }) => canonicalJson(kind.write(blanks, tools)) === written,
  );
}

export function isUnfinished(rule: unknown): boolean {
  const { kind, blanks = {} } = kindOf(rule) ?? {};
  return kind?.blanks.some((blank) => !blanks[blank] || blanks[blank] === UNCLEAR) ?? false;
}

function filled(map: unknown): unknown {
  return namesIn(map).length > 0 ? map : undefined;
}
