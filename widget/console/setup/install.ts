import type { StoredTenant, TagSighting, TenantStatus } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { addressesMeant, originsOf } from '../../../shared/site-address.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action, problemsOf } from '../ui/action.js';
import { field, submitted } from '../ui/fields.js';
import { keptForm } from '../ui/kept-form.js';
import { button, card, copyable, iconButton, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { siteAddress } from './guide/site.js';
import { overVersion } from './over-version.js';
import { lastSeen, TagChecker, tagToPaste } from './tag.js';

const IDENTIFY = `window.Foyer ??= (...call) => (Foyer.q ??= []).push(call);
Foyer('identify', () => fetch('/chat-token').then((r) => r.text()));`;

/** What is no address, such as a pattern, goes to the server as it is, which takes it or says what is wrong. */
function originsMeant(typed: string): string[] {
  try {
    return originsOf(addressesMeant(typed)[0]);
  } catch {
    return [typed];
  }
}

interface Standing {
  stored: StoredTenant;
  status: TenantStatus;
  sightings: TagSighting[];
}

/** The script tag, and the sites that may show it. */
export class InstallTab extends TenantView {
  readonly #origins = new Action(this);

  readonly #facts = new Resource(this, {
    read: async () => {
      const { tenants } = this.workspace.admin;
      const { id, setup } = this.tenant;
      const [stored, status, sightings] = await Promise.all([tenants.get(id), tenants.status(id), setup.sightings()]);
      return { stored, status, sightings };
    },
  });

  readonly #tag = new TagChecker(this, { workspace: () => this.workspace, onChecked: this.#facts.reload });

  #allow(stored: StoredTenant, origins: string[]): Promise<boolean> {
    const { admin } = this.workspace;
    const advice = 'Nothing of yours was saved. The page now shows their version: try again.';
    return this.#origins.run(async () => {
      await overVersion(admin, stored, advice, (seen) => admin.tenants.patch(stored.id, { origins }, seen)).finally(
        this.#facts.reload,
      );
      toast('Saved');
    });
  }

  #originsCard(stored: StoredTenant): TemplateResult {
    const { origins } = stored.config;
    const save = (list: string[]): Promise<boolean> => this.#allow(stored, list);
    const add = async ({ origins: typed = '' }: Record<string, string>): Promise<void> => {
      if (await save([...new Set([...origins, ...originsMeant(typed)])]))
        this.querySelector<HTMLInputElement>('[name=origins]')?.form?.reset();
    };
    const list = html`<ul class="origins">${origins.map(
      (origin) =>
        html`<li class="row"><code class="grow clip">${origin}</code>${iconButton('close', `Remove ${origin}`, () =>
          save(origins.filter((other) => other !== origin)),
        )}</li>`,
    )}</ul>`;
    return card(
      'Allowed sites',
      html`<div class="body stack">${origins.length > 0 ? list : notice('warn', 'No site may show the chat yet.')}
        <form class="row inline" ${keptForm(`${stored.id}/origin`)} @submit=${submitted(add)}>
          ${field({
            name: 'origins',
            label: 'Add a site',
            placeholder: 'acme.com',
            required: true,
            problems: problemsOf(this.#origins.error),
          })}
          ${button('Add', 'submit', { busy: this.#origins.busy })}
        </form>${failure(this.#origins.error, ['origins'])}</div>`,
      {
        about: html`Only these can show the chat. For all subdomains, write <code>https://*.acme.com</code>.`,
      },
    );
  }

  #identityCard(): TemplateResult {
    return card(
      'Say who is signed in',
      html`<div class="body stack tight">${copyable('sign-in code', IDENTIFY)}
        <small>Your server signs the token with the identity secret, which an owner finds under Settings.</small></div>`,
      {
        about:
          'Optional, and a job for your developer. The assistant and your team then know which customer is writing.',
      },
    );
  }

  #content({ stored, status, sightings }: Standing): TemplateResult {
    const offline = status.offlineModel
      ? notice(
          'warn',
          html`No language model is on, so the assistant can only quote your pages. <a href=${this.link(['setup', 'config'], { view: 'models' })}>Choose a model</a>.`,
        )
      : nothing;
    const tag = html`<div class="body stack">${tagToPaste(this.workspace, status)}
      ${this.#tag.render(stored, siteAddress(stored, undefined))}${lastSeen(sightings)}</div>`;
    return html`${offline}<div class="columns">
      <div class="stack">${card('The script tag', tag, { about: 'Paste it into every page that should have the chat.' })}
        ${this.#identityCard()}</div>
      <div class="stack">${this.#originsCard(stored)}</div>
    </div>`;
  }

  protected override render(): unknown {
    return loaded(this.#facts, (value) => this.#content(value), 'card');
  }
}
