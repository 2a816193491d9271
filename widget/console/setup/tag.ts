import type { StoredTenant, TagCheck, TagSighting, TenantStatus } from 'foyer-chat/admin';
import { html, nothing, type ReactiveControllerHost, type TemplateResult } from 'lit';
import type { Workspace } from '../shell/tenant-view.js';
import { Action, problemsOf } from '../ui/action.js';
import { field, submitted } from '../ui/fields.js';
import { ago } from '../ui/format.js';
import { keptForm } from '../ui/kept-form.js';
import { button, copyable, notice } from '../ui/pieces.js';
import { failure } from '../ui/states.js';

const BUILDERS = [
  ['WordPress', 'Install a plug-in for header and footer code, and paste it in the footer box.'],
  ['Shopify', 'Edit your theme’s code, and paste it in theme.liquid, just above </body>.'],
  [
    'Wix, Squarespace or Webflow',
    'Look in the site’s settings for custom code, or code injection, and paste it for all pages.',
  ],
  [
    'Google Tag Manager',
    'Add a Custom HTML tag that fires on all pages, and publish. Tick “Support document.write” if the chat does not appear.',
  ],
  ['Someone else looks after the site', 'Send them the tag, and ask for it on every page, just above </body>.'],
];

export function tagToPaste(workspace: Workspace, status: TenantStatus): TemplateResult {
  const tag = `<script src="${status.url ?? workspace.url}/widget.js" data-tenant="${workspace.route.tenant}" async></script>`;
  return html`${copyable('script tag', tag)}
    <details><summary>Where do I paste it?</summary>
      <dl class="facts">${BUILDERS.map(([name, how]) => html`<dt>${name}</dt><dd>${how}</dd>`)}</dl></details>`;
}

export function lastSeen([newest]: TagSighting[]): unknown {
  return newest
    ? html`<small>A browser last loaded the chat on <bdi>${newest.origin}</bdi>, ${ago(newest.at)}.</small>`
    : nothing;
}

interface TagCheckerOptions {
  workspace(): Workspace;
  onChecked(check: TagCheck): unknown;
}

/** Asks the server to look at a page of the site, and says what it found. */
export class TagChecker {
  readonly #checking: Action;
  #check: TagCheck | undefined;

  constructor(
    host: ReactiveControllerHost,
    private readonly options: TagCheckerOptions,
  ) {
    this.#checking = new Action(host);
  }

  render({ id }: StoredTenant, address: string): TemplateResult {
    const { busy, error } = this.#checking;
    const check = ({ address: typed = '' }: Record<string, string>): unknown =>
      this.#checking.run(() => this.#look(id, typed));
    return html`<form class="row inline" ${keptForm(`${id}/tag`)} @submit=${submitted(check)}>
        ${field({ name: 'address', label: 'A page that has the tag', placeholder: 'acme.com', value: address, problems: problemsOf(error) })}
        ${button('Check', 'submit', { busy, look: this.#check && !this.#check.fault ? '' : 'primary' })}</form>
      <div role="status">${this.#check ? this.#verdict(id, this.#check) : nothing}</div>${failure(error, ['address'])}`;
  }

  async #look(id: string, address: string): Promise<void> {
    this.#check = undefined;
    this.#check = await this.options.workspace().admin.tenant(id).setup.checkTag({ address });
    this.options.onChecked(this.#check);
  }

  #verdict(id: string, { url, fault, message }: TagCheck): TemplateResult {
    const { tenants } = this.options.workspace().admin;
    const allow = async (): Promise<void> => {
      const { config, version } = await tenants.get(id);
      await tenants.patch(id, { origins: [...config.origins, new URL(url).origin] }, { ifVersion: version });
      await this.#look(id, url);
    };
    const next =
      fault === 'origin_not_allowed'
        ? button('Allow this site', () => this.#checking.run(allow), { look: 'small' })
        : html`<a class="button small" href=${url} target="_blank" rel="noreferrer">Open the page</a>`;
    const title =
      fault === 'unreachable' ? 'Foyer could not look.' : fault ? 'Not live yet.' : 'Your assistant is live.';
    return notice(
      fault ? 'warn' : 'good',
      html`<div class="row wrap"><p class="grow roomy"><b>${title}</b> <span class="verbatim">${message}</span></p>${next}</div>`,
    );
  }
}
