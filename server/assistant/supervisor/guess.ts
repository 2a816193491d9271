import { isRelated, type Matcher, matcherOf, PARAPHRASE } from '../../models/meaning/matcher.js';
import { type Example, type Reading, readingsOf, type Sample } from '../../models/meaning/readings.js';
import { MAX_SAMPLE_CHARS, type Sense } from '../../models/meaning/sense.js';
import { spellingOf } from '../../models/meaning/spelling.js';
import type { RouteAgent, RouteChoice } from '../../models/model.js';
import { rank } from '../../models/offline/rank.js';
import { followsUp } from '../../models/offline/route-by-keywords.js';
import { readUtterance, smallTalkOf } from '../../models/offline/utterance.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import { waitAtMost } from '../../platform/within-time.js';
import type { TurnFacts } from '../agents/turn-facts.js';
import type { Course, Lessons } from './lessons.js';

/** How long the guess waits for the message's vector. The routing call never waits for it. */
const WAIT_MS = 12;
/** Until then, a late vector may still correct the guess, and be learnt. */
const LATEST_MS = 5000;
/** A wrong guess costs only tokens, so one is made on less than keyless routing asks for. */
const BETTER_THAN_NONE = 0.1;
/** A right guess that scored this well has nothing to teach. */
const WELL_KNOWN = 0.8;

export interface Guessing {
  sense: Sense | undefined;
  lessons: Pick<Lessons, 'of' | 'learn'>;
  /** Told the guess, and told again if a vector that came late has changed it. */
  onGuess(agent: string | undefined): void;
}

/** Tells the guesser what routing decided: one agent's name, or nothing. */
export type Teach = (decided: string | undefined) => void;

/** Guesses which agent routing will choose: from what the config says of each, and from what routing chose before. */
export class Guesser {
  readonly #agents: RouteAgent[];
  readonly #matcher: Matcher<RouteAgent | RouteChoice>;
  readonly #told: string;
  #named: { isPrepared: boolean; examples: Example<string>[] } | undefined;

  /** `prompt` is all that the routing model is told of the config. */
  constructor(agents: RouteAgent[], skills: RouteChoice[], prompt: string) {
    this.#agents = agents;
    this.#matcher = matcherOf([...agents, ...skills]);
    this.#told = fingerprint(prompt);
  }

  async guess(facts: TurnFacts, { sense, lessons, onGuess }: Guessing): Promise<Teach | undefined> {
    const { input, history, caller, conversationId } = facts;
    const text = input.text.slice(0, MAX_SAMPLE_CHARS);
    const smallTalk = smallTalkOf(text);
    if (smallTalk) return void onGuess(smallTalk === 'yes' ? history.lastAgent : undefined);

    const course: Course = { tenant: caller.tenant, version: `${this.#told} ${sense?.id ?? ''}` };
    const leansBack = history.lastAgent !== undefined && followsUp(readUtterance(text));
    const read = (sample: Sample): Reading<string> | undefined => {
      const learnt = lessons.of(course).filter(({ vector }) => vector || !sample.vector);
      const [best] = readingsOf(sample, this.#examples(sense).concat(learnt));
      onGuess(leansBack && (best?.nearness ?? 0) < PARAPHRASE ? history.lastAgent : this.#pick(facts, sample, best));
      return best;
    };
    const sampling = this.#matcher.sampleOf(text, sense, LATEST_MS);
    const early = await waitAtMost(WAIT_MS, sampling);
    const bySpelling = early ? undefined : read({ spelling: spellingOf(text) });
    const sample = await sampling;
    const best = early || sample.vector ? read(sample) : bySpelling;
    return (decided = '') => {
      // "And the other one?" went to that agent for what came before it.
      if (leansBack && decided === history.lastAgent) return;
      if (best?.item === decided && best.score >= WELL_KNOWN) return;
      lessons.learn(course, { conversationId, agent: decided, text, vector: sample.vector });
    };
  }

  #pick({ input, history }: TurnFacts, sample: Sample, best: Reading<string> | undefined): string | undefined {
    if (best && isRelated(best, sample)) return best.item || undefined;
    const [first, second] = rank(input.text, this.#agents).filter(({ matched }) => matched.length > 0);
    if (first && first.score >= 1.5 * (second?.score ?? 0)) return first.item.name;
    return (
      history.lastAgent ??
      (sample.vector && best && best.nearness >= BETTER_THAN_NONE ? best.item || undefined : undefined)
    );
  }

  /** The config's examples under the names that lessons have. A skill is no agent to start. */
  #examples(sense: Sense | undefined): Example<string>[] {
    const isPrepared = this.#matcher.isPrepared(sense);
    if (this.#named?.isPrepared !== isPrepared) {
      const examples = this.#matcher.examples.map(({ item, spelling, vector }) => ({
        item: item && ('tools' in item ? item.name : ''),
        spelling,
        vector,
      }));
      this.#named = { isPrepared, examples };
    }
    return this.#named.examples;
  }
}
