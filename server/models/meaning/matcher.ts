import { setImmediate as breathe } from 'node:timers/promises';
import { humanise } from '../../../shared/words.js';
import { words } from '../../platform/text/words.js';
import { waitAtMost } from '../../platform/within-time.js';
import { BROAD, type Example, FINE, type Reading, readingsOf, type Sample } from './readings.js';
import { MAX_SAMPLE_CHARS, type Sense } from './sense.js';
import { spellingOf } from './spelling.js';

/** An agent, a skill or a tool. */
export interface Choosable {
  name: string;
  title?: string;
  description: string;
  intents?: string[];
  tools?: Choosable[];
}

export interface Verdict<Item> {
  /** `close`: the first two readings are about as good. `doubtful`: the best is too faint to act on without asking. */
  kind: 'sure' | 'close' | 'doubtful' | 'none';
  readings: Reading<Item>[];
  /** False where only spelling was compared. */
  byMeaning: boolean;
}

type Wording<Item> = Example<Item> & { text: string };

/** At this nearness, a message says what an example says, in other words. */
export const PARAPHRASE = 0.55;
/** At this, it has an example's subject. */
export const SAME_SUBJECT = 0.3;

/** Bounds the time of one reading, at about 3 ms. */
const MAX_EXAMPLES = 4000;
/** Below this, a text has little to do with an example. */
const MIN_NEARNESS = { meaning: 0.19, spelling: 0.25 };
/** Down to this, a reading that has no rival is still worth a question. */
const WORTH_ASKING = 0.15;
/**
 * `close`: a second reading with this share of the first one's score is as good.
 * `shareOfUsual`: a text must score this share of what the examples score against each other. Lower, more texts reach the
 * right item without a question, and more reach a wrong one.
 */
const SCALES = {
  few: { lens: BROAD, close: 0.85, shareOfUsual: 0.73 },
  many: { lens: FINE, close: 0.9, shareOfUsual: 0.69 },
};
const MANY_EXAMPLES = 250;
/** A faint reading needs a longer lead. */
const CLOSE_IF_FAINT = 0.75;
/** With this many examples, their usual score is half trusted. A few say little of how customers write. */
const HALF_TRUSTED = 60;
const TRIALS = 200;
/** An agent with fewer is also known by its bare name. */
const FEW_WORDINGS = 5;

/**
 * Ways of asking, with no subject. Any two messages are a little alike in their form, and without these that likeness would
 * add up for whichever item has the most examples.
 */
const FORMS = [
  'Do you have that?',
  'Do you do this?',
  'Can I do something?',
  'Could you do it for me, please?',
  'I need a thing',
  'I want to do that',
  'I would like something',
  'Tell me something',
  'Give me one',
  'What is this?',
  'Who is that?',
  'How do I do it?',
  'Is there any?',
  'Are you one?',
  'I have a question',
  'It is mine',
  'My thing is like this',
  'I did it and then this happened',
];

/** By first item and count, so that a shortlist does not push out the list that it came from. */
const matchers = new WeakMap<Choosable, Map<number, Matcher<Choosable>>>();

/** The same matcher for the same items, for as long as they live. */
export function matcherOf<Item extends Choosable>(items: Item[]): Matcher<Item> {
  const [first] = items;
  const known = first && matchers.get(first)?.get(items.length);
  // It was made of these very items.
  if (known?.items.every((item, index) => item === items[index])) return known as Matcher<Item>;
  const matcher = new Matcher(items);
  if (first) matchers.set(first, (matchers.get(first) ?? new Map()).set(items.length, matcher));
  return matcher;
}

/** Tells which of some items a text means, from what they say of themselves. */
export class Matcher<Item extends Choosable> {
  readonly items: Item[];
  #examples: Wording<Item>[] | undefined;
  #words: Set<string> | undefined;
  #preparing: { modelId: string; done: Promise<void> } | undefined;
  #prepared: { modelId: string; bar: number } | undefined;

  constructor(items: Item[]) {
    this.items = [...items];
  }

  get examples(): Wording<Item>[] {
    this.#examples ??= [...wordingsOf(this.items), ...FORMS.map((text) => ({ text, spelling: spellingOf(text) }))];
    return this.#examples;
  }

  /** Embeds the examples, once for each model. */
  async prepare(sense: Sense): Promise<void> {
    const modelId = (await sense.ready()) ? sense.id : undefined;
    if (!modelId) return;
    if (this.#preparing?.modelId !== modelId) this.#preparing = { modelId, done: this.#embed(sense, modelId) };
    await this.#preparing.done;
  }

  /** Whether a vector of this model can be compared with the examples. */
  isPrepared(sense: Sense | undefined): boolean {
    return this.#prepared !== undefined && this.#prepared.modelId === sense?.id;
  }

  /** The text with its vector, if that and the examples' can be had within `waitMs`. A model that is not loaded is not waited for. */
  async sampleOf(text: string, sense: Sense | undefined, waitMs: number): Promise<Sample> {
    const opening = text.slice(0, MAX_SAMPLE_CHARS);
    const preparing = sense && this.prepare(sense);
    if (!sense?.id) return { spelling: spellingOf(opening) };
    this.#words ??= new Set(this.examples.flatMap((example) => words(example.text)));
    const meant = sense.respelt(opening, this.#words);
    const [vector] = (await waitAtMost(waitMs, Promise.all([sense.ofMessage(meant), preparing]))) ?? [];
    return { spelling: spellingOf(meant), vector: this.isPrepared(sense) ? vector : undefined };
  }

  /** `allows` leaves out the items that the text cannot mean, for reasons of grammar. */
  judge(sample: Sample, allows: (reading: Reading<Item>) => boolean = () => true): Verdict<Item> {
    const byMeaning = sample.vector !== undefined;
    const readings = readingsOf(sample, this.examples, byMeaning ? this.#scale.lens : BROAD).filter(allows);
    const [best, second] = readings;
    const verdict = (kind: Verdict<Item>['kind']): Verdict<Item> => ({ kind, readings, byMeaning });
    if (!best) return verdict('none');
    const rivalry = (second?.score ?? 0) / best.score;
    const isFaint = best.nearness < SAME_SUBJECT;
    if (second && isRelated(second, sample) && isFaint && rivalry >= CLOSE_IF_FAINT) return verdict('close');
    if (!isRelated(best, sample))
      return verdict(byMeaning && best.nearness >= WORTH_ASKING && rivalry < 0.5 ? 'doubtful' : 'none');
    if (byMeaning && best.score < (this.#prepared?.bar ?? 0)) return verdict('doubtful');
    return verdict(rivalry >= (isFaint ? CLOSE_IF_FAINT : this.#scale.close) ? 'close' : 'sure');
  }

  get #scale(): (typeof SCALES)[keyof typeof SCALES] {
    return this.examples.length >= MANY_EXAMPLES ? SCALES.many : SCALES.few;
  }

  async #embed(sense: Sense, modelId: string): Promise<void> {
    this.#prepared = undefined;
    for (const example of this.examples) {
      example.vector = await sense.ofWording(example.text);
      if (example.vector) continue;
      this.#preparing = undefined;
      return;
    }
    const length = this.examples.length - FORMS.length;
    const bar = this.#scale.shareOfUsual * (await this.#usualScore()) * (length / (length + HALF_TRUSTED));
    this.#prepared = { modelId, bar };
  }

  /** The median score of an example for its own item, when it is left out. So each tenant's own examples set its bar. */
  async #usualScore(): Promise<number> {
    const { examples } = this;
    const count = examples.length - FORMS.length;
    const scores: number[] = [];
    for (let at = 0; at < count; at += Math.max(1, count / TRIALS)) {
      const tried = examples[Math.floor(at)];
      if (!tried) break;
      const others = examples.filter((example) => example !== tried);
      scores.push(readingsOf(tried, others, this.#scale.lens).find(({ item }) => item === tried.item)?.score ?? 0);
      await breathe();
    }
    return scores.sort((a, b) => a - b)[scores.length >> 1] ?? 0;
  }
}

export function isRelated({ nearness, score }: Reading<unknown>, { vector }: Sample): boolean {
  return score > 0 && nearness >= (vector ? MIN_NEARNESS.meaning : MIN_NEARNESS.spelling);
}

/** The items take turns, so that each has its share when there are too many. A tool of several speaks for the first. */
function wordingsOf<Item extends Choosable>(items: Item[]): Wording<Item>[] {
  const holders = new Map<string, number>();
  const keyOf = ({ name, description }: Choosable): string => `${name}\n${description}`;
  for (const tool of items.flatMap(({ tools = [] }) => tools))
    holders.set(keyOf(tool), (holders.get(keyOf(tool)) ?? 0) + 1);
  // What every agent can do tells none of them apart.
  const everyone = Math.max(2, items.filter(({ tools }) => tools).length);
  const wordings = items.flatMap((item) => {
    const tools = (item.tools ?? []).filter(
      (tool) => holders.get(keyOf(tool)) !== everyone && holders.delete(keyOf(tool)),
    );
    const texts = [item, ...tools].flatMap((one) => [headingOf(one), ...(one.intents ?? [])]);
    const distinct = new Set(texts.map((text) => text.trim().slice(0, MAX_SAMPLE_CHARS)).filter(Boolean));
    const own = [...distinct].map((text) => ({ text, spelt: text }));
    // A description lists several things, and is far from a message about one. The agent's name is what they have in
    // common. Its spelling is counted in the heading.
    if (item.tools && own.length < FEW_WORDINGS && !distinct.has(titleOf(item)))
      own.push({ text: titleOf(item), spelt: '' });
    return own.map((wording, turn) => ({ item, ...wording, turn }));
  });
  const kept = wordings.sort((a, b) => a.turn - b.turn).slice(0, MAX_EXAMPLES);
  return kept.map(({ item, text, spelt }) => ({ item, text, spelling: spellingOf(spelt) }));
}

function titleOf({ name, title }: Choosable): string {
  return title || humanise(name.replace(/^skill_/, ''));
}

function headingOf(item: Choosable): string {
  const heading = titleOf(item);
  const [opening = ''] = item.description.trim().split('\n\n');
  return opening.toLowerCase().includes(heading.toLowerCase()) ? opening : `${heading}: ${opening}`;
}
