import { html, nothing, type TemplateResult } from 'lit';
import { captioned, field, select } from '../ui/fields.js';
import type { Choices } from './choices.js';
import { INSTALLS, RISKS, riskBadge } from './words.js';

/** What goes with an approval beside its tools: the install, credentials and a note. */
export function approvalFields(choices: Choices, redraw: () => void): TemplateResult {
  const { version, offered, edits } = choices;
  const tally = (['read', 'write', 'side_effect', 'admin'] as const).map((risk) => {
    const tools = offered.filter((tool) => choices.of(tool).risk === risk).length;
    return tools > 0 ? riskBadge(risk, `${tools} ${RISKS[risk].label.toLowerCase()}`) : nothing;
  });
  const choose = (install: Choices['install']): void => {
    choices.install = install;
    redraw();
  };
  const text: typeof field = (options) =>
    field({
      ...options,
      value: edits.typed[options.name],
      input: (value) => {
        edits.typed[options.name] = value;
        redraw();
      },
    });
  return html`<div class="row wrap">${offered.length > 0 ? tally : html`<span class="muted">No tool is offered.</span>`}</div>
    ${version.configured ? nothing : captioned('Install', select('Install', INSTALLS, choices.install, choose))}
    ${credentials(choices, text)}
    ${text({ name: 'note', label: 'Note', placeholder: 'Optional, for the audit log' })}`;
}

function credentials({ version: { contract, status } }: Choices, text: typeof field): unknown {
  const { auth } = contract;
  const secret = { type: 'password', autocomplete: 'new-password' } as const;
  const kept =
    status === 'approved' ? 'Leave it empty to keep the stored one.' : 'Stored encrypted, and never shown again.';
  if (auth.type === 'api_key' && auth.owner === 'tenant')
    return text({ ...secret, name: 'api_key', label: 'API key', hint: kept });
  if (auth.type !== 'oauth2') return nothing;
  return html`<details ?open=${!auth.registration_url}><summary>OAuth client</summary><div class="stack tight">
    ${text({
      name: 'client_id',
      label: 'Client id',
      hint: auth.registration_url ? 'Optional. Foyer can register a client itself.' : undefined,
    })}
    ${text({ ...secret, name: 'client_secret', label: 'Client secret', hint: kept })}</div></details>`;
}
