import { PARAPHRASE, SAME_SUBJECT } from '../meaning/matcher.js';
import type { Reading } from '../meaning/readings.js';
import type { ModelTool } from '../model.js';
import { type Choice, type Filled, fillArguments, type Situation, takesSearch } from './arguments.js';
import { entriesOf, forEachListed, sameArguments } from './lists.js';
import { goodsShownOn } from './on-page.js';
import { asksPriceOfShown, onlyPoints, searchesGoods } from './prices.js';
import { isTypo, type Match, rank, topicTerms } from './rank.js';
import { hasForeignObject } from './unmet-change.js';
import { clausesOf, IDENTIFIER, isRequest, readUtterance, seeks, type Utterance, wishes } from './utterance.js';
import { verbsOf } from './verbs.js';
import { LOOKING_TERMS, synonymsOf } from './vocabulary.js';

export const MIN_SCORE = 1.5;
const CONSIDERED = 12;
/** Below this nearness, a word that a message shares with a tool is there by chance. */
const BY_CHANCE = 0.2;
/** From this one on, a remark may stand for a request. */
const ASKED_FOR = 0.4;

/** One tool for each request in the message; none when nothing fits. */
export function chooseTools(text: string, tools: ModelTool[], situation: Situation): Choice[] {
  const whole = chooseTool(readUtterance(text), tools, situation);
  const clauses = clausesOf(text);
  if (clauses.length < 2) return forEachThing(whole, text, tools, situation);
  const choices: Choice[] = [];
  const pastCalls = [...situation.pastCalls];
  const seenCalls = [...(situation.seenCalls ?? pastCalls)];
  for (const clause of clauses) {
    const utterance = readUtterance(clause);
    const sofar = { ...situation, pastCalls, seenCalls };
    for (const choice of forEachThing(chooseTool(utterance, tools, sofar), clause, tools, sofar)) {
      // "It" in a later clause means what an earlier one named.
      for (const calls of [pastCalls, seenCalls])
        calls.push({ tool: choice.tool.name, arguments: choice.arguments, outcome: 'done' });
      const asks = utterance.question || choice.tool.risk !== 'read' || utterance.verbs.some(isLooking);
      const repeats = choices.some((other) => other.tool === choice.tool && sameArguments(other, choice));
      if ((asks || utterance.verbs[0] === 'track') && !repeats) choices.push(choice);
    }
  }
  const [only] = choices;
  if (choices.length > 1) return choices;
  if (only && only.tool !== whole?.tool) return [only];
  return whole ? forEachListed(whole, text, situation) : [];
}

/** One request may be about several things. */
function forEachThing(choice: Choice | undefined, text: string, tools: ModelTool[], situation: Situation): Choice[] {
  const catalogues = tools.filter(searchesGoods);
  if (catalogues.length > 0 && asksPriceOfShown(text) && !choice?.identified) {
    const shown = situation.page && goodsShownOn(situation.page);
    if (!shown) return [];
    return entriesOf(text)
      .flatMap((entry) => searchFor(onlyPoints(entry.text) ? `“${shown}”` : entry.text, catalogues, situation) ?? [])
      .map((search) => ({ ...search, coverage: 1 }));
  }
  if (!choice) return [];
  const named = forEachNamed(choice, text, situation);
  const listed = forEachListed(choice, text, situation);
  return named.length > 1 && named.length >= listed.length ? named : listed;
}

/** "Track A-1 and A-2" is one call for each. */
function forEachNamed(choice: Choice, text: string, situation: Situation): Choice[] {
  const id = IDENTIFIER.source;
  const list = new RegExp(`${id}(?:(?:,| and|, and) ${id}){1,4}`, 'i').exec(text)?.[0];
  const ids = list?.split(/,? and |, /i) ?? [];
  if (!list || Object.keys(choice.arguments).length === 0) return [choice];
  const each = ids.map((one) => ({ ...choice, ...fillArguments(choice.tool, text.replace(list, one), situation) }));
  const distinct = each.every(
    (one) => one.identified && each.filter((other) => sameArguments(one, other)).length === 1,
  );
  return distinct && each.every(({ missing }) => missing === choice.missing) ? each : [choice];
}

/** A tool that searches can take words that no description holds, such as a product's name. */
export function searchFor(text: string, tools: ModelTool[], situation: Situation): Choice | undefined {
  const tool = tools.find((candidate) => candidate.risk === 'read' && takesSearch(candidate));
  const filled = tool && fillArguments(tool, text, situation);
  return tool && filled?.missing === 0 && hasValues(filled) ? { ...filled, tool, score: 0, coverage: 0 } : undefined;
}

export function chooseTool(utterance: Utterance, tools: ModelTool[], situation: Situation): Choice | undefined {
  const { text, refers } = utterance;
  const topic = topicTerms(text).filter((term) => !/^(?:first|second|third|fourth|fifth|last|detail|mor)$/.test(term));
  const lastTool = situation.pastCalls.at(-1)?.tool;
  const verdict = situation.verdicts?.get(text);
  const readingOf = (tool: ModelTool): Reading<ModelTool> | undefined =>
    verdict?.readings.find(({ item }) => item === tool);
  const meant = verdict?.kind === 'sure' ? verdict.readings[0]?.item : undefined;
  const allowed = rank(text, tools).filter((match) => {
    const { item, intent } = match;
    const nearness = readingOf(item)?.nearness ?? 0;
    const isPlain = intent >= 0.85 || nearness >= PARAPHRASE;
    if (item.risk === 'read') return !takesSearch(item) || seeks(utterance) || isPlain;
    // Where a tool has no verb to go by, one shared word asks for it only if the meaning agrees.
    return (
      isRequested(match, utterance, situation) &&
      (!verdict || verbsOf(item).length > 0 || isPlain || (item === meant && nearness >= ASKED_FOR))
    );
  });
  const considered = allowed.filter(
    ({ item }, index) => index < CONSIDERED || item.name === lastTool || item === meant,
  );

  const choices = considered.flatMap(({ item: tool, score, matched, intent }): Choice | [] => {
    const filled = fillArguments(tool, text, situation);
    const { identified, recognised, missing } = filled;
    const { nearness = 0, score: likelihood = 0 } = readingOf(tool) ?? {};
    const byChance =
      verdict !== undefined && nearness < BY_CHANCE && intent < 0.85 && tool.risk === 'read' && !identified;
    const worded = score >= MIN_SCORE && (matched.length > 0 || intent >= 0.7) && !byChance;
    const described = worded || (tool === meant && nearness >= (utterance.question ? SAME_SUBJECT : ASKED_FOR));
    // An id says more of the tool than the words around it do.
    const paraphrased = tool === meant && nearness >= PARAPHRASE && !IDENTIFIER.test(text);
    const meaning = tool.risk === 'read' ? likelihood * (paraphrased ? 20 : 6) : 0;
    const pointedAt = identified && (recognised > 0 || (refers && topic.length === 0));
    const varied = /^(?:and|what about|how about)\b/i.test(text) || topic.length === 0;
    const repeated = tool.name === lastTool && tool.risk === 'read' && varied && hasValues(filled);
    if (!described && !pointedAt && !repeated) return [];
    const fit = Math.min(recognised, 3) + (pointedAt || (identified && refers) ? 4 : 0) - Math.min(missing, 2) * 1.25;
    const leads = leadOf(tool, utterance, intent);
    const plain = intent >= 0.85 || paraphrased || pointedAt || repeated || tool.risk !== 'read';
    const coverage = plain ? 1 : Math.min(1, (matched.length + recognised) / Math.max(topic.length, 1));
    const again = repeated ? 1 : 0;
    const last = situation.pastCalls.at(-1);
    const previous = repeated && !described && !identified && last?.outcome !== 'refused' ? last?.arguments : undefined;
    const input = { ...previous, ...filled.arguments };
    return { ...filled, arguments: input, tool, score: score + fit + leads + again + meaning, coverage };
  });
  return choices.sort((a, b) => b.score - a.score)[0];
}

/**
 * The tools to offer as buttons, where meaning leans to one that was not chosen. Meaning alone never makes a change,
 * since "freeze" and "unfreeze" are as near as two words get.
 */
export function toolsInDoubt(utterance: Utterance, chosen: Choice | undefined, { verdicts }: Situation): ModelTool[] {
  const verdict = verdicts?.get(utterance.text);
  if (!verdict || verdict.kind === 'none' || (chosen && chosen.tool.risk !== 'read')) return [];
  const [best, second] = verdict.readings.filter(({ item }) => !takesSearch(item) || seeks(utterance));
  const isWorthAsking = (reading: Reading<ModelTool>): boolean =>
    reading.score > 0 && reading.nearness >= nearnessToOffer(reading.item, utterance);
  if (!best || !isWorthAsking(best)) return [];
  if (!chosen)
    return second && second.score >= best.score / 2 && isWorthAsking(second) ? [best.item, second.item] : [best.item];
  const wantsChange = best.item.risk !== 'read' && best.nearness >= SAME_SUBJECT && !isRequest(utterance);
  return wantsChange && verdict.kind === 'sure' ? [best.item, chosen.tool] : [];
}

/** The more a tool does, the less a faint likeness excuses its button: "I forgot my password" is no wish to be forgotten. */
function nearnessToOffer({ risk }: ModelTool, utterance: Utterance): number {
  if (risk === 'read') return BY_CHANCE;
  return risk === 'write' || wishes(utterance) ? SAME_SUBJECT : ASKED_FOR;
}

/** "Can I get an invoice for my order?" shares a word with the look-up of orders, and neither its other words nor its meaning. */
export function isByOneWord({ text, question }: Utterance, chosen: Choice, { verdicts }: Situation): boolean {
  const [best] = verdicts?.get(text)?.readings ?? [];
  const isLoose = question && chosen.coverage <= 0.5 && !chosen.identified && !takesSearch(chosen.tool);
  return isLoose && best !== undefined && best.item.risk !== 'read';
}

/** A change that was asked for by its verb comes before any look-up. Where its verb is unknown, a look-up wins a tie. */
function leadOf(tool: ModelTool, { verbs }: Utterance, intent: number): number {
  if (tool.risk === 'read') return 0;
  return verbsOf(tool).length > 0 || intent >= 0.95 ? 4 + 3 * verbFit(tool, verbs.slice(0, 1)) : -0.5;
}

/** A tool that changes something is chosen only when the customer asks for that change, by its verb or an intent. */
function isRequested({ item, intent, matched }: Match<ModelTool>, utterance: Utterance, situation: Situation): boolean {
  if (utterance.question || utterance.negated) return false;
  const { verbs, refers, text } = utterance;
  const own = verbsOf(item);
  if (own.length === 0) return matched.length > 0 || intent >= 0.7;
  const [first = ''] = verbs;
  if (isLooking(first) && !/\b(?:get|give)\b/i.test(text) && verbFit(item, [first]) === 0) return intent >= 0.95;
  if (intent >= 0.95) return true;
  const fit = verbFit(item, verbs);
  const objects = matched.filter((term) => verbFit(item, [term]) === 0);
  const bare = topicTerms(text).length <= 1;
  // To open what one already has is to look at it.
  if (objects.length > 0 || bare) return fit === 1 || (fit > 0 && !/\bopen (?:my|the)\b/i.test(text));
  // A synonym alone is too little: "add a note" must not open an account.
  return fit === 1 && (refers || own.includes(first)) && !hasForeignObject(item, text, situation);
}

/** 1 for the tool's own verb, less for a synonym or a slip of the finger, 0 for neither. */
function verbFit(tool: ModelTool, verbs: string[]): number {
  const own = verbsOf(tool);
  if (verbs.some((verb) => own.includes(verb))) return 1;
  const near = (verb: string): boolean => own.some((term) => synonymsOf(term).includes(verb) || isTypo(verb, term));
  return verbs.some(near) ? 0.7 : 0;
}

function isLooking(term: string): boolean {
  return LOOKING_TERMS.has(term);
}

function hasValues({ arguments: input }: Filled): boolean {
  return Object.values(input).some((value) => value !== '');
}
