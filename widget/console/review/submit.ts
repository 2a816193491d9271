import type { ContractSummary, ContractVersion, SubmitRequest, TenantApi } from 'foyer-chat/admin';
import { html } from 'lit';
import { messageOf } from '../../../shared/errors.js';
import { PROTOCOL_NAMES, PROTOCOLS } from '../../../shared/protocols.js';
import { staffName } from '../shell/staff-name.js';
import { failedWith } from '../ui/action.js';
import { Conflict } from '../ui/conflict.js';
import { ask } from '../ui/dialog.js';
import { captioned, field, segments } from '../ui/fields.js';

const CHOICES = PROTOCOL_NAMES.map((protocol) => [protocol, PROTOCOLS[protocol].title] as const);

/** Resolves to the version that was read, if one was. `pending` are those that the page shows. */
export async function askForContract(
  contracts: TenantApi['contracts'],
  pending: ContractSummary[],
): Promise<ContractVersion | undefined> {
  let protocol: SubmitRequest['protocol'] = 'sdk_api';
  let seen = pending;
  let version: ContractVersion | undefined;
  await ask({
    title: 'Submit an agent',
    about: 'Foyer reads its tools into a contract. Customers get nothing until you approve it.',
    fields: (problems, redraw) => {
      const choose = (chosen: typeof protocol): void => {
        protocol = chosen;
        redraw();
      };
      const { hint, placeholder } = PROTOCOLS[protocol];
      return html`${captioned('Protocol', segments('Protocol', CHOICES, protocol, choose))}
        ${field({ name: 'url', label: 'URL', type: 'url', required: true, hint, placeholder, problems })}
        <div class="pair">
          ${field({ name: 'agent_id', label: 'Agent id', hint: 'Optional. Made from its name.', problems })}
          ${field({
            name: 'credential',
            label: 'Bearer token',
            type: 'password',
            autocomplete: 'new-password',
            hint: 'Optional. To read that URL.',
            problems,
          })}
        </div>
        ${
          protocol === 'sdk_api'
            ? field({
                name: 'base_url',
                label: 'Base URL',
                type: 'url',
                hint: 'Optional. Where calls go, if not to the document’s own server.',
                problems,
              })
            : ''
        }`;
    },
    confirm: 'Submit',
    submit: async (values) => {
      const given = Object.fromEntries(Object.entries(values).filter(([name, value]) => value && name !== 'Protocol'));
      try {
        version = await contracts.submit({
          ...given,
          protocol,
          by: staffName(),
          if_pending: seen.map(({ id }) => id),
        });
      } catch (error) {
        if (!failedWith(error, 'conflict')) throw error;
        seen = await contracts.list({ status: 'pending', limit: 1000 });
        throw new Conflict(messageOf(error), 'Nothing was submitted. Submit it again to go ahead.');
      }
    },
  });
  return version;
}
