import type { StoredTenant, TagSighting, TenantConfigPatch, TenantStatus } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { addressesMeant } from '../../../shared/site-address.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action, problemsOf } from '../ui/action.js';
import { field, submitted } from '../ui/fields.js';
import { duration } from '../ui/format.js';
import { keptForm } from '../ui/kept-form.js';
import { badge, button, card, copyable, facts, iconButton, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { siteAddress } from './guide/site.js';
import { overVersion } from './over-version.js';
import { lastSeen, TagChecker, tagToPaste } from './tag.js';

const IDENTIFY = `window.Foyer ??= (...call) => (Foyer.q ??= []).push(call);
Foyer('identify', () => fetch('/chat-token').then((r) => r.text()));`;

/** What is no address, such as a pattern, goes to the server as it is, which takes it or says what is wrong. */
function originMeant(typed: string): string {
  try {
    return addressesMeant(typed)[0].origin;
  } catch {
    return typed;
  }
}

/** The script tag, and the few settings without which it does nothing. */
export class InstallTab extends TenantView {
  readonly #origins = new Action(this);
  readonly #handoff = new Action(this);

  readonly #facts = new Resource(this, {
    read: async () => {
      const { tenants } = this.workspace.admin;
      const { id, setup } = this.tenant;
      const [stored, status, sightings] = await Promise.all([tenants.get(id), tenants.status(id), setup.sightings()]);
      return { stored, status, sightings };
    },
  });

  readonly #tag = new TagChecker(this, { workspace: () => this.workspace, onChecked: this.#facts.reload });

  #patch(action: Action, stored: StoredTenant, patch: TenantConfigPatch): Promise<boolean> {
    const { admin } = this.workspace;
    const advice = 'Nothing of yours was saved. The page now shows their version: try again.';
    return action.run(async () => {
      await overVersion(admin, stored, advice, (seen) => admin.tenants.patch(stored.id, patch, seen)).finally(
        this.#facts.reload,
      );
      toast('Saved');
    });
  }

  #failure({ error }: Action): unknown {
    return problemsOf(error).some(({ path }) => path.startsWith('origins')) ? nothing : failure(error);
  }

  #originsCard(stored: StoredTenant): TemplateResult {
    const { origins } = stored.config;
    const save = (list: string[]): Promise<boolean> => this.#patch(this.#origins, stored, { origins: list });
    const add = async ({ origins: typed = '' }: Record<string, string>): Promise<void> => {
      if (await save([...new Set([...origins, originMeant(typed)])]))
        this.querySelector<HTMLInputElement>('[name=origins]')?.form?.reset();
    };
    const list = html`<ul class="origins">${origins.map(
      (origin) =>
        html`<li class="row"><code class="grow clip">${origin}</code>${iconButton('close', `Remove ${origin}`, () =>
          save(origins.filter((other) => other !== origin)),
        )}</li>`,
    )}</ul>`;
    return card(
      '2. Allow your site',
      html`<div class="body stack">${
        origins.length > 0 ? list : notice('warn', 'No origin is listed, so no site can show the chat yet.')
      }
        <form class="row inline" ${keptForm(`${stored.id}/origin`)} @submit=${submitted(add)}>
          ${field({
            name: 'origins',
            label: 'Add an origin',
            placeholder: 'https://shop.example',
            required: true,
            problems: problemsOf(this.#origins.error),
          })}
          ${button('Add', 'submit', { busy: this.#origins.busy })}
        </form>${this.#failure(this.#origins)}</div>`,
      {
        about: html`Only pages on these origins can open the chat. One <code>*</code> may stand for a subdomain or a port.`,
      },
    );
  }

  #identityCard(): TemplateResult {
    return card(
      '3. Say who is signed in',
      html`<div class="body stack tight">${copyable('sign-in code', IDENTIFY)}
        <small>An owner finds the identity secret under <a href=${this.link(['settings', 'identity'])}>Settings</a>.</small></div>`,
      {
        about: html`Optional. Your server signs an HS256 JWT with the identity secret, with
          <code>sub</code>, <code>exp</code> and <code>aud: "${this.tenant.id}"</code>.`,
      },
    );
  }

  #handoffCard(stored: StoredTenant): TemplateResult {
    const { enabled, timeout_seconds } = stored.config.handoff;
    const { busy } = this.#handoff;
    return card(
      'Hand-off',
      html`<div class="body stack tight">
        <label class="row"><input type="checkbox" .checked=${live(busy ? !enabled : enabled)}
          @change=${() => this.#patch(this.#handoff, stored, { handoff: { enabled: !enabled } })}>Customers can ask for a person</label>
        <small>They wait in the inbox. After ${duration(timeout_seconds * 1000)} they are told
          that nobody is free, and can leave an email address.</small>
        ${this.#failure(this.#handoff)}</div>`,
    );
  }

  #content({
    stored,
    status,
    sightings,
  }: {
    stored: StoredTenant;
    status: TenantStatus;
    sightings: TagSighting[];
  }): TemplateResult {
    const summary = facts([
      ['Model', html`<code>${status.model}</code>`],
      [
        'Agents',
        html`<span class="row wrap">${Object.keys(stored.config.agents).map((name) => badge('plain', name))}
          ${Object.keys(stored.config.agents).length === 0 ? 'None in the config' : nothing}</span>`,
      ],
      ['Config', html`<a href=${this.link(['setup', 'config'])}>Version ${stored.version}</a>`],
    ]);
    const offline = status.offlineModel
      ? notice(
          'warn',
          html`No language model is on, so the assistant can only quote your pages. <a href=${this.link(['setup', 'config'], { view: 'models' })}>Choose a model</a>.`,
        )
      : nothing;
    return html`<div class="columns">
      <div class="stack">
        ${card(
          '1. Add the script tag',
          html`<div class="body stack">${tagToPaste(this.workspace, status)}
${this.#tag.render(stored, siteAddress(stored, undefined))}${lastSeen(sightings)}</div>`,
          {
            about: 'Paste it into every page that should have the chat.',
          },
        )}
        ${this.#originsCard(stored)}${this.#identityCard()}
      </div>
      <div class="stack">${card('Assistant', html`<div class="body stack">${summary}${offline}</div>`)}${this.#handoffCard(stored)}</div>
    </div>`;
  }

  protected override render(): unknown {
    return loaded(this.#facts, (value) => this.#content(value), 'card');
  }
}
