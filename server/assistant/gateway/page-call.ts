import type { StepControl } from '../../conversations/journal/deadline.js';
import { CHECK, type Scope } from '../../conversations/journal/scope.js';
import type { SentOutcome } from '../../conversations/journal/step-values.js';
import { toolSpan } from '../../platform/tracing/spans.js';
import { traced } from '../../platform/tracing/tracing.js';
import { originAllowed } from '../../tenants/origins.js';
import { type Delivery, outcomeOf } from '../../tools/page/adapter.js';
import { isOpenPage, isPageTool } from '../../tools/page/page-tools.js';
import { AttemptEnded, type Call } from './call.js';
import { CallEnded, type CallSetting, tracedArguments } from './call-request.js';
import { received } from './incoming.js';

/** How long a tab has to take a call, which is time enough to reconnect or reload. */
const TAKE_MS = 10_000;
const LOAD_MS = 20_000;
/** A turn that is ending must still get past such a step to a call that the customer has confirmed. */
const LOOK = { ...CHECK, confirmed: true } as const;

/** So that nobody is asked to confirm what their page cannot do. */
export function ensureOnPage({ granted, setting }: Call): void {
  if (isPageTool(granted.tool) && !setting.pageTools().includes(granted.name))
    throw new CallEnded('refused', 'The page that is open now cannot do that.');
}

/** Gives `open_page` its whole address. The rules and the card then see what is sent, wherever the customer is by then. */
export async function ensureAddress(call: Call): Promise<void> {
  if (!isOpenPage(call.granted.tool)) return;
  const { scope, report } = call;
  const url = await scope.at('address').step(LOOK, async () => addressOf(call, scope.pageState.page?.url) ?? null);
  if (!url)
    throw new AttemptEnded({
      status: 'refused',
      reason: 'That address is not a page of this site.',
      correctable: true,
    });
  call.arguments = { url };
  report.record.arguments = call.arguments;
}

/** The customer may have answered a call's card on another page, which has other tools. */
export async function followCustomer(scope: Scope, { grantedTools, ledger }: CallSetting): Promise<void> {
  if (!scope.hasCard || !grantedTools.some(({ tool }) => isPageTool(tool))) return;
  ledger.pageTools = await scope.at('page-tools').step(LOOK, async () => scope.pageState.page?.tools ?? []);
}

/**
 * Sends a call to the tab in which the customer last acted on this turn, as a card that the page answers. It runs
 * inside the call's own step, so a process that dies meanwhile leaves an unknown outcome, as with any tool.
 */
export function callOnPage(scope: Scope, call: Call, control: StepControl): Promise<SentOutcome> {
  // A retry asks anew, and a replay does not.
  const place = scope.at(`page-${scope.pageState.retries}`);
  const ask = (): Promise<SentOutcome> => askPage(scope, place, call, control);
  const use = {
    tool: call.granted.tool,
    protocol: 'page',
    argumentsText: tracedArguments(call.setting, call.arguments),
  };
  return place.isRecorded ? ask() : traced(() => toolSpan(use), ask);
}

async function askPage(scope: Scope, place: Scope, call: Call, control: StepControl): Promise<SentOutcome> {
  const { name, tool } = call.granted;
  const { page } = scope.pageState;
  const { arguments: args } = call;
  const ending = (delivery: Delivery): SentOutcome =>
    received(outcomeOf(delivery, tool, args), (value) => value, JSON.stringify(tool.output_hints));
  if (!page) return ending({ status: 'absent' });

  const runMs = Math.min(call.setting.timeoutMs, isOpenPage(tool) ? LOAD_MS : Number.POSITIVE_INFINITY);
  // The card's expiry is the clock: only a write can settle whether a tab has taken it.
  const card = await control.pause(
    place.pageCard(
      { kind: 'page', title: tool.title, tool: name, arguments: args, tab: page.tab },
      { takeMs: Math.min(TAKE_MS, runMs), runMs },
      tool.risk !== 'read',
    ),
  );
  const answer = card && scope.pageState.answers?.[card.id];
  if (answer) return { ...ending(answer.outcome), page: { tools: answer.tools } };
  // A run may end while its card is being written, and a tab may yet take that.
  const isUntaken = card ? card.status !== 'pending' && !card.takenBy : !place.isRecorded;
  return { ...ending({ status: isUntaken ? 'untaken' : 'unanswered' }), page: { tools: [] } };
}

/** The whole address, if that is on one of the tenant's origins or on the one that the customer is at. */
function addressOf({ granted, arguments: args }: Call, from: string | undefined): string | undefined {
  // `describePageTools` put the list there.
  const origins = granted.tool.binding?.origins as string[];
  // A client outside a browser is at no address.
  const here = from ?? origins.find((origin) => !origin.includes('*'));
  const base = here && URL.canParse(here) ? new URL(here) : undefined;
  if (!URL.canParse(String(args.url), base?.href)) return undefined;
  const { href, origin, protocol, pathname, username, password } = new URL(String(args.url), base);
  const isOwn = origin === base?.origin || originAllowed(origin, origins);
  // A router is given the path alone, and would read one that starts with two slashes as another host.
  const isPlain = /^https?:$/.test(protocol) && !username && !password && !pathname.startsWith('//');
  return isOwn && isPlain ? href : undefined;
}
