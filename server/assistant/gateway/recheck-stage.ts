import { setTimeout as sleep } from 'node:timers/promises';
import type { ConfirmCardContent, Preview } from '../../../shared/cards.js';
import { CHECK, type Scope } from '../../conversations/journal/scope.js';
import type { Previewed } from '../../conversations/journal/step-values.js';
import { rulesFor } from '../../tenants/rules/coverage.js';
import { approve } from './approve-stage.js';
import type { Call } from './call.js';
import { CallEnded } from './call-request.js';
import { changesBetween, mayBeDrift } from './card-changes.js';
import { confirmCard, type Warnings } from './card-contents.js';
import { askToConfirm, warningsFor } from './confirm-stage.js';
import type { GatewayServices } from './dispatch.js';
import { fetchPreview, previewIn, previewStep, previewToolOf } from './preview.js';
import { passRules } from './rules-stage.js';

const MAX_NEW_CARDS = 4;
/** Long enough for a clock that shows seconds to move. */
const TICK_MS = 1050;

/** `news` is what the accepted card did not say. */
type Look = Previewed & { news?: Warnings };

/**
 * Lets a call go on only if it keeps the rules now in force and its card is still true, as seen in this run with no
 * wait since. A card that is not is replaced by a new one, and a rule that newly wants staff gets them.
 * Each of those is a wait, so the check begins again.
 */
export async function recheck(services: GatewayServices, call: Call): Promise<void> {
  // Telling an agent that its question was turned down needs no card to be true.
  if (call.resume?.answer?.accept === false || call.clearedAt === call.attempt) return;
  const rules = rulesFor(call.setting.rules.current, call.granted);
  for (let count = 1, newCards = 0; ; count++) {
    const scope = call.attempt.at(`recheck-${count}`);
    const ruling = scope.at('rules');
    const isReplay = scope.isRecorded || ruling.isRecorded;
    if (!isReplay && call.attempt.at('send').isRecorded) return;
    call.needsApproval = [];
    if (isReplay ? ruling.isRecorded : rules.length > 0)
      await passRules(services, call, ruling, { rules, isLast: true });
    const shown = call.confirmation?.card;
    const look: Look = shown ? await lookAgain(services, call, scope, shown) : { status: 'done' };
    const preview = previewIn(look);
    if (!look.news) {
      if ((await approve(services, call)) || isReplay) continue;
      return;
    }
    if (++newCards > MAX_NEW_CARDS)
      throw new CallEnded('refused', 'Its details changed each time that it was confirmed.');
    const place = scope.at('confirm');
    if (scope.isEnding && !place.isRecorded)
      throw new CallEnded('refused', 'Its details changed after it was confirmed.');
    await askToConfirm(services, call, place, { preview, ...look.news });
  }
}

function lookAgain(services: GatewayServices, call: Call, scope: Scope, shown: ConfirmCardContent): Promise<Look> {
  const { granted, report } = call;
  const cardOf = (preview?: Preview): ConfirmCardContent => confirmCard(granted, call.arguments, preview);
  const verdict = (changes: Warnings['changes']): Pick<Look, 'news'> => {
    const { mayHaveRun, doneAt } = warningsFor(call);
    // The doubt of this call's own last attempt is no news: its tool is idempotent, or is being resumed.
    const isRepeat = (doneAt && doneAt !== shown.doneAt) || (mayHaveRun && !shown.mayHaveRun && !report.isUncertain);
    return changes || isRepeat ? { news: { mayHaveRun, doneAt, changes } } : {};
  };
  if (!previewToolOf(granted))
    return scope.step({ ...CHECK, confirmed: true }, async () => ({ status: 'done', ...verdict(undefined) }));

  return scope.step({ ...previewStep(call), confirmed: true }, async (control): Promise<Look> => {
    const { signal } = control;
    const first = await fetchPreview(services, call, scope.key, signal);
    if (first.status !== 'done') return first;
    const fresh = cardOf(first.preview);
    const changes = changesBetween(shown, fresh);
    if (!changes || !mayBeDrift(shown, fresh)) return { ...first, ...verdict(changes) };
    await control.pause(sleep(TICK_MS, undefined, { signal }));
    const second = await fetchPreview(services, call, `${scope.key}/tick`, signal);
    if (second.status !== 'done') return second;
    const later = cardOf(second.preview);
    return { ...second, ...verdict(mayBeDrift(shown, fresh, later) ? undefined : changesBetween(shown, later)) };
  });
}
