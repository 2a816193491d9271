import type { NewWebhook, Webhook } from 'foyer-chat/admin';
import { html, nothing } from 'lit';
import { messageOf } from '../../../shared/errors.js';
import { failedWith, problemsOf } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { field, tickField } from '../ui/fields.js';

type EventType = NonNullable<Webhook['events']>[number];

export const EVENT_WORDS: Record<EventType, string> = {
  message: 'A message',
  turn_ended: 'A finished reply',
  handoff: 'A hand-off',
  approval: 'An approval',
  feedback: 'A rating',
  card_answered: 'An answered card',
  side_effect: 'An action',
  rule: 'A rule’s verdict',
  guardrail: 'A guardrail',
  budget: 'The budget',
  contract_drift: 'A changed contract',
  contract_reviewed: 'A reviewed contract',
};

// `keys` widens the keys of the table.
const TYPES = Object.keys(EVENT_WORDS) as EventType[];

/** The dialog for a new webhook, or for a change to `earlier`. */
export function askForWebhook(save: (webhook: NewWebhook) => Promise<unknown>, earlier?: Webhook): Promise<boolean> {
  const refuse = (path: string, message: string): never => {
    throw Object.assign(new Error(message), { problems: [{ path, message }] });
  };
  return ask({
    title: earlier ? 'Edit the webhook' : 'Add a webhook',
    subject: earlier?.id,
    fields: (problems) => {
      const problem = problems.find(({ path }) => path === 'events')?.message;
      return html`
        ${field({ name: 'url', type: 'url', label: 'Address', placeholder: 'https://acme.example/hooks/foyer', value: earlier?.url, required: true, problems })}
        <fieldset name="events"><legend>Events to send</legend>
          <div class="event-choice">${TYPES.map((type) =>
            tickField({ name: type, label: EVENT_WORDS[type], checked: earlier?.events?.includes(type) ?? true }),
          )}</div>
          ${problem ? html`<small class="problem" role="alert">${problem}</small>` : nothing}
        </fieldset>`;
    },
    confirm: earlier ? 'Save' : 'Add webhook',
    submit: async (values) => {
      const events = TYPES.filter((type) => values[type]);
      if (events.length === 0) refuse('events', 'Choose at least one event');
      // With no list, it also gets the events of later releases.
      const isEvery = events.length === TYPES.length && !earlier?.events;
      await save({ url: values.url ?? '', ...(!isEvery && { events }) }).catch((error: unknown) => {
        if (failedWith(error, 'invalid_request') && problemsOf(error).length === 0) refuse('url', messageOf(error));
        throw error;
      });
    },
  });
}
