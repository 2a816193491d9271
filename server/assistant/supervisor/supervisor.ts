import type { TenantConfig } from '../../../shared/config/config.js';
import type { ApprovedContract } from '../../../shared/contract.js';
import { errorPart } from '../../../shared/turn-errors.js';
import type { Scope } from '../../conversations/journal/scope.js';
import { type Confidence, type ModelReply, OFFLINE_MODEL } from '../../models/model.js';
import { routeSpan } from '../../platform/tracing/spans.js';
import { traced } from '../../platform/tracing/tracing.js';
import { asMeant } from '../../tenants/rules/as-meant.js';
import { accountOf } from '../agents/account.js';
import type { AgentServices, Assignment } from '../agents/agent-run.js';
import { Crew } from '../agents/crew.js';
import { search } from '../agents/passages.js';
import { assembleTeam, type Member, type Team } from '../agents/team.js';
import type { TurnFacts } from '../agents/turn-facts.js';
import { reportUnreachedCalls } from '../gateway/unreached-calls.js';
import { closeReply } from './close-reply.js';
import type { Teach } from './guess.js';
import type { Lessons } from './lessons.js';
import { follow, routingLlm } from './modes.js';
import { type Route, Router } from './router.js';

interface Roster {
  contractIds: string;
  sources: ApprovedContract[];
  rules: TenantConfig['rules'];
  team: Team;
  router: Router;
}

interface SupervisorServices extends AgentServices {
  lessons: Pick<Lessons, 'of' | 'learn'>;
}

/** Decides who answers a message, and sees that it gets one answer. It never calls a tool, or answers from knowledge itself. */
export class Supervisor {
  readonly #services: SupervisorServices;
  #rosters = new WeakMap<TenantConfig, Roster>();

  constructor(services: SupervisorServices) {
    this.#services = services;
  }

  /** The registered tools have changed. */
  forgetTeams(): void {
    this.#rosters = new WeakMap();
  }

  async run(facts: TurnFacts, scope: Scope): Promise<void> {
    const { team, sources, rules, router } = this.#rosterOf(facts);
    const current = facts.currentRules === facts.config.rules ? rules : asMeant(facts.currentRules, sources);
    const crew = new Crew(this.#services, facts, { team, sources, rules: { pinned: rules, current } });
    const { reply } = scope;
    void scope.over.then(() => crew.model.dropGuess());
    try {
      const answer = facts.input.action
        ? await act(crew, scope, facts.input.action)
        : await follow(crew, scope, await traced(routeSpan, () => route(crew, scope, router, this.#services.lessons)));
      const sources = crew.passages.sourcesOf(answer, facts.input.text);
      if (sources) reply.show(sources);
    } catch (error) {
      reply.show(errorPart('error', crew.codeOf(error)));
    }
    reportUnreachedCalls(scope, facts.ledger);
    const account = accountOf(reply.settledParts, facts, team);
    // If a rule blocks it, the rows of activity still show what was done.
    if (account) await crew.model.voice.say(scope.at('#account'), account).catch(() => {});
    closeReply(scope);
  }

  #rosterOf({ config, contracts, toolsOnly }: TurnFacts): Roster {
    const contractIds = [...contracts.map(({ id }) => id), ...toolsOnly].join();
    const known = this.#rosters.get(config);
    if (known?.contractIds === contractIds) return known;
    const local = this.#services.local.contractFor(config);
    const sources = [local, ...contracts];
    const rules = asMeant(config.rules, sources);
    const team = assembleTeam({ ...config, rules }, local, contracts, toolsOnly);
    const roster = { contractIds, sources, rules, team, router: new Router(team, config) };
    this.#rosters.set(config, roster);
    return roster;
  }
}

function alone(member: Member, { input }: TurnFacts): Assignment {
  return { member, query: input.text, earlier: [], visible: true, depth: 0 };
}

async function act(crew: Crew, scope: Scope, action: NonNullable<TurnFacts['input']['action']>): Promise<string> {
  const member = crew.team.get(action.agent);
  if (!member) return follow(crew, scope, { mode: 'direct', reply: 'That action is no longer available.' });
  return (await crew.act(scope.branch(member.name), alone(member, crew.facts), action.tool, action.arguments)).text;
}

/** One structured-output call. The likely agent's first call starts beside it, and counts only if routing agrees. */
async function route(crew: Crew, scope: Scope, router: Router, lessons: SupervisorServices['lessons']): Promise<Route> {
  const { facts, model, services, team } = crew;
  if (router.onlyAgent) return { mode: 'parallel', tasks: [{ member: router.onlyAgent, task: '' }] };
  const chosen = router.chosen(facts);
  if (chosen) return chosen;
  const llm = routingLlm(facts.config);
  let guessing: Promise<Teach | undefined> | undefined;
  let guessed: Member | undefined;
  let isDecided = false;
  let stop: AbortSignal | undefined;
  const onGuess = (agent = ''): void => {
    if (isDecided || stop?.aborted || team.get(agent) === guessed) return;
    model.dropGuess();
    guessed = team.get(agent);
    if (guessed) crew.guess(scope.branch(guessed.name), alone(guessed, facts));
  };
  const begin = (signal: AbortSignal): void => {
    stop = signal;
    const routesAtOnce = services.models.modelOf({ llm, providers: facts.providers }) === OFFLINE_MODEL;
    if (!facts.config.supervisor.speculation || routesAtOnce) return;
    guessing = router.guesser.guess(facts, { sense: model.sense, lessons, onGuess });
    guessing = guessing.catch((err: unknown) => void facts.log.error({ err }, 'The guess of an agent failed'));
    signal.addEventListener('abort', () => model.dropGuess(), { once: true });
  };
  const hasAnswer = async (agent: string): Promise<Confidence | undefined> => {
    const member = team.get(agent);
    const found = member && stop ? await search(crew, member, { query: facts.input.text, signal: stop }) : [];
    const best = found.find(({ isResult }) => !isResult);
    return best && (best.confidence ?? 'likely');
  };
  const check = ({ text }: ModelReply): void => void router.read(text);
  const ask = { request: router.request(facts), llm, hasAnswer, isFixed: true };
  const reply = await model.ask(scope.at('#route'), ask, { check }, begin).finally(() => {
    isDecided = true;
  });
  const decided = router.read(reply.text);
  const lone = decided.mode !== 'direct' && decided.tasks.length === 1 ? decided.tasks[0]?.member : undefined;
  if (!lone || lone !== guessed) model.dropGuess();
  if (reply.model !== OFFLINE_MODEL)
    void guessing?.then((teach) => teach?.(decided.mode === 'skill' ? undefined : lone?.name));
  return decided;
}
