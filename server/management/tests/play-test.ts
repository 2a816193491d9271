import type {
  ConversationTest,
  Expectation,
  TestFailure,
  TestRun,
  TestStep,
  TestVerdict,
} from '../../../shared/admin/tests.js';
import type { Trial, TrialAnswer } from '../../../shared/admin/trials.js';
import { waitingCard } from '../../../shared/admin/waiting-card.js';
import { FoyerError } from '../../../shared/errors.js';
import { errorPart } from '../../../shared/turn-errors.js';
import { quote, suggest } from '../../tenants/check/findings.js';
import type { TrialChat } from '../trials/trial-chat.js';
import type { Examiner } from './ask-for-json.js';
import { unknownNames } from './check-names.js';
import { cardText, listed, mishaps, unmet } from './expectations.js';
import { type Happenings, happenings } from './happenings.js';
import { judge } from './judge.js';
import { acceptance, playCustomer } from './simulated-customer.js';

const DEFAULT_MAX_TURNS = 10;

/** A step that could not be taken. */
class Stuck extends Error {
  readonly expected: string;

  constructor(expected: string, found: string) {
    super(found);
    this.expected = expected;
  }
}

/** Takes a trial through one test. */
export async function playTest(test: ConversationTest, chat: TrialChat, examiner: Examiner): Promise<TestRun> {
  const began = performance.now();
  const player = new Player(test, chat, examiner, await chat.read());
  const failures = await player.play();
  const { messages, turns, usage } = await chat.read();
  return { failures, verdicts: player.verdicts, messages, turns, usage, ms: Math.round(performance.now() - began) };
}

class Player {
  readonly verdicts: TestVerdict[] = [];
  readonly #test: ConversationTest;
  readonly #chat: TrialChat;
  readonly #examiner: Examiner;
  readonly #start: Trial;
  #trial: Trial;
  /** The trial before the latest step. */
  #earlier: Trial;

  constructor(test: ConversationTest, chat: TrialChat, examiner: Examiner, start: Trial) {
    this.#test = test;
    this.#chat = chat;
    this.#examiner = examiner;
    this.#start = this.#trial = this.#earlier = start;
  }

  async play(): Promise<TestFailure[]> {
    const { setup, assistant } = this.#chat;
    const obstacles = [
      ...this.#start.notices.map((found) => ({ path: 'name', expected: 'every tool to be at hand', found })),
      ...unknownNames(this.#test, setup.tenant.config, await assistant.sources()),
    ];
    if (obstacles.length > 0) return obstacles;
    for (const [index, step] of this.#test.steps.entries()) {
      const failures = await this.#attempt(() => this.#step(step));
      if (failures.length > 0) return under(`steps.${index}`, failures);
    }
    return this.#attempt(() => this.#check(this.#test.expect ?? {}, happenings(this.#start, this.#trial)));
  }

  async #attempt(work: () => Promise<TestFailure[]>): Promise<TestFailure[]> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Stuck) return [{ path: '', expected: error.expected, found: error.message }];
      const isOfTest = [
        'invalid_answer',
        'blocked',
        'too_large',
        'sign_in_required',
        'model_failed',
        'budget_exceeded',
      ];
      if (!(error instanceof FoyerError && isOfTest.includes(error.code))) throw error;
      return [{ path: '', expected: 'no error', found: `${error.code}: ${error.message}` }];
    }
  }

  async #step(step: TestStep): Promise<TestFailure[]> {
    const { expect = {} } = step;
    const before = this.#trial;
    if (step.tools) await this.#chat.standIn(step.tools);
    // A message that is turned away has no reply, so its error is in none.
    const turnedAway = await this.#move(step).then(
      () => [],
      (error: unknown) =>
        expect.error && error instanceof FoyerError && error.code === expect.error
          ? [errorPart('error', expect.error)]
          : Promise.reject(error),
    );
    this.#earlier = before;
    const happened = happenings(before, this.#trial);
    happened.parts.push(...turnedAway);
    const wentWrong = mishaps({ error: expect.error ?? this.#test.expect?.error }, happened);
    return wentWrong.length > 0 ? wentWrong : this.#check(expect, happened);
  }

  async #move({ say, answer, decide, customer }: TestStep): Promise<void> {
    if (say !== undefined) await this.#say(say);
    if (answer !== undefined) await this.#answer(this.#answerFor(answer));
    if (decide !== undefined) {
      const cards = this.#trial.messages.flatMap(({ parts }) => parts).filter((part) => part.type === 'card');
      if (!cards.some(({ kind, status }) => kind === 'approval' && status === 'pending'))
        throw this.#lacking('a call that waits for staff');
      await this.#settle(this.#chat.decide({ approve: decide === 'approve' }));
    }
    if (customer) {
      const { goal, max_turns: maxTurns = DEFAULT_MAX_TURNS } = customer;
      const way = {
        messages: () => this.#trial.messages,
        say: (text: string) => this.#say(text),
        answer: (given: TrialAnswer) => this.#answer(given),
      };
      if (!(await playCustomer(this.#examiner, way, { goal, maxTurns })))
        throw new Stuck(`the customer to be done within ${maxTurns} turns`, 'they were still at it');
    }
  }

  #answerFor(answer: NonNullable<TestStep['answer']>): TrialAnswer {
    const card = waitingCard(this.#trial.messages);
    if (answer === 'decline' && card) return { accept: false };
    if (!card || card.kind === 'approval') throw this.#lacking('a card that the customer can answer');
    if (typeof answer === 'string') return acceptance(card);
    if (card.kind !== 'form') throw this.#lacking('a form to fill in');
    const names = card.fields.map(({ name }) => name);
    const stray = Object.keys(answer).find((name) => !names.includes(name));
    if (stray) throw new Stuck(`a field named ${quote(stray)}`, `there is none. ${suggest(stray, names)}`);
    return acceptance(card, answer);
  }

  #lacking(expected: string): Stuck {
    return new Stuck(expected, cardText(happenings(this.#earlier, this.#trial)));
  }

  #say(text: string): Promise<void> {
    return this.#settle(this.#chat.say({ text, context: this.#test.context }));
  }

  #answer(answer: TrialAnswer): Promise<void> {
    return this.#settle(this.#chat.answer(answer));
  }

  async #settle(move: Promise<void>): Promise<void> {
    await move;
    do this.#trial = await this.#chat.read();
    while (this.#trial.busy);
  }

  /** A model is asked only once all else holds. */
  async #check(expect: Expectation, happened: Happenings): Promise<TestFailure[]> {
    const misses = unmet(expect, happened);
    if (misses.length > 0) return under('expect', misses);
    const { messages, turns } = this.#trial;
    const evidence = { messages, parts: happened.parts, calls: turns.flatMap(({ calls }) => calls) };
    for (const [index, criterion] of listed(expect.judge).entries()) {
      const verdict = await judge(this.#examiner, criterion, evidence);
      this.verdicts.push(verdict);
      if (!verdict.passed)
        misses.push({ path: `judge.${index}`, expected: criterion, found: `model-judged: ${verdict.reason}` });
    }
    return under('expect', misses);
  }
}

function under(base: string, failures: TestFailure[]): TestFailure[] {
  return failures.map((failure) => ({ ...failure, path: failure.path ? `${base}.${failure.path}` : base }));
}
