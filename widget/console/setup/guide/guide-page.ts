import type {
  DocumentSummary,
  FoundSite,
  KnowledgeSource,
  NamespaceSummary,
  StoredTenant,
  TagSighting,
  TenantStatus,
} from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { Action } from '../../ui/action.js';
import { Kept } from '../../ui/drafts.js';
import { button, card, notice } from '../../ui/pieces.js';
import { Resource } from '../../ui/resource.js';
import { failure, loaded } from '../../ui/states.js';
import type { ConfigDraft } from '../config/draft.js';
import { DraftView } from '../config/draft-view.js';
import { ModelChoice } from '../config/model-choice.js';
import { namesIn } from '../config/paths.js';
import { showField } from '../config/places.js';
import { control } from '../config/schema-form.js';
import { trialPanel } from '../config/trial-panel.js';
import { unreadNotices } from '../knowledge/unread.js';
import { Uploads } from '../knowledge/uploads.js';
import { lastSeen, TagChecker, tagToPaste } from '../tag.js';
import { pagesRead } from './pages-step.js';
import { adoptSite, firstNamespace, SITE_SOURCE, siteAddress } from './site.js';
import { SiteStep } from './site-step.js';
import { STEPS, type Step, stepper } from './steps.js';

const PAGES_SHOWN = 8;

/** How far the tenant has come. It is read from the server, so anyone can take it up in any browser. */
interface Standing {
  stored: StoredTenant;
  status: TenantStatus;
  source: KnowledgeSource | undefined;
  namespace: string;
  collections: NamespaceSummary[];
  documents: DocumentSummary[];
  sightings: TagSighting[];
}

/** The steps that leave no trace on the server. */
const passed = new Kept<Step[]>('guide');

/** From a new tenant to an assistant on its site. */
export class GuidePage extends DraftView {
  /** Where the person came in. It does not move by itself when a step gets done. */
  #landing: Step | undefined;
  #shown: Step | undefined;
  readonly #acting = new Action(this);
  readonly #model = new ModelChoice(this);

  readonly #standing = new Resource<Standing>(this, {
    read: async () => {
      const { tenants } = this.workspace.admin;
      const { id, knowledge, setup } = this.tenant;
      // The source comes first, so that one whose sync has ended is never shown with only some of its pages.
      const source = (await knowledge.sources.list()).find((one) => one.id === SITE_SOURCE);
      const [stored, status, collections, sightings] = await Promise.all([
        tenants.get(id),
        tenants.status(id),
        knowledge.namespaces(),
        setup.sightings(),
      ]);
      const namespace = source?.namespace ?? firstNamespace(stored);
      const { documents } = await knowledge.list(namespace, { limit: PAGES_SHOWN });
      return { stored, status, source, namespace, collections, documents, sightings };
    },
    everyMs: 2000,
  });

  readonly #site = new SiteStep(this, {
    tenant: () => this.tenant.id,
    find: (address) => this.tenant.setup.findSite({ address }),
    adopt: (site) => this.#adopt(site),
  });

  readonly #uploads = new Uploads(this, {
    api: () => this.tenant.knowledge,
    namespace: () => this.#standing.value?.namespace ?? '',
    onDocuments: this.#standing.reload,
  });

  readonly #tag = new TagChecker(this, {
    workspace: () => this.workspace,
    onChecked: ({ fault }) => fault ?? this.#pass('live'),
  });

  readonly #reload = (): Promise<unknown> => Promise.all([this.#standing.reload(), this.draft.reload()]);

  async #adopt(site: FoundSite): Promise<void> {
    await adoptSite(this.workspace.admin, this.tenant.id, site, this.#standing.value?.source).finally(this.#reload);
    location.assign(this.#linkTo('pages'));
  }

  #linkTo(step: Step): string {
    return this.link(['setup', 'start'], { step });
  }

  #pass(step: Step): void {
    passed.set(this.tenant.id, [...new Set([...(passed.get(this.tenant.id) ?? []), step])]);
  }

  #done({ stored: { config }, source, collections, sightings }: Standing): Record<Step, boolean> {
    const isPassed = (step: Step): boolean =>
      sightings.length > 0 || (passed.get(this.tenant.id)?.includes(step) ?? false);
    return {
      site: config.origins.length > 0,
      pages: isPassed('pages') || (collections.length > 0 && (!source || source.lastSync !== undefined)),
      assistant: Object.keys(config.agents).length > 0 && isPassed('assistant'),
      trial: isPassed('trial'),
      live: isPassed('live'),
    };
  }

  #footer(step: Step, label = 'Continue', before?: () => Promise<boolean>): TemplateResult {
    const index = STEPS.findIndex(([name]) => name === step);
    const [back = step, next = step] = [STEPS[index - 1]?.[0], STEPS[index + 1]?.[0]];
    const go = async (): Promise<void> => {
      if (before && !(await before())) return;
      this.#pass(step);
      location.assign(this.#linkTo(next));
    };
    return html`<footer><a class="button quiet" href=${this.#linkTo(back)}>Back</a><span class="grow"></span>
      ${next === step ? nothing : button(label, go, { look: 'primary', busy: this.draft.value?.saving.busy })}</footer>`;
  }

  #pages({ source, namespace, collections, documents }: Standing): TemplateResult {
    const total = collections.find((one) => one.namespace === namespace)?.documents ?? 0;
    const again = (): unknown =>
      this.#acting.run(() =>
        this.tenant.knowledge.sources.sync(SITE_SOURCE, { wait: false }).then(this.#standing.reload),
      );
    const linkTo = (document: string): string => this.link(['setup', 'document'], { namespace, document });
    return card(
      'What it knows',
      html`<div class="body stack">${pagesRead({ source, documents, total, again, linkTo })}${this.#uploads.render()}</div>${this.#footer('pages')}`,
      {
        about:
          'The assistant answers from these, and links to the page that it used. Add anything that is not on your site.',
      },
    );
  }

  #assistant(draft: ConfigDraft): TemplateResult {
    const [agent] = namesIn(draft.at(['agents']));
    const config = this.link(['setup', 'config'], { view: draft.yaml.value === undefined ? 'yaml' : undefined });
    const save = async (): Promise<boolean> => {
      if (!(await this.#model.holdsUp(draft))) return false;
      if (await draft.save()) return true;
      await this.updateComplete;
      if (!showField(this, draft.problems[0]?.path ?? '') && !draft.theirChanges && !draft.saving.error)
        location.assign(config);
      return false;
    };
    const missing = notice(
      'warn',
      html`There is no agent yet. <a href=${this.#linkTo('site')}>Give your site’s address</a>, and one is made for you.`,
    );
    return html`${this.news(draft)}${card(
      'Make it yours',
      html`<div class="body stack">${control(draft, ['supervisor', 'assistant_name'])}
          ${agent ? control(draft, ['agents', agent, 'prompt'], { rows: 4 }) : missing}${this.#model.render(draft)}
          ${control(draft, ['handoff', 'enabled'], { hint: 'They wait in the Inbox for your team.' })}</div>
        ${this.#footer('assistant', draft.isChanged ? 'Save and continue' : 'Continue', save)}`,
      {
        about: html`It works as it is. You can change all this later, and much more, under <a href=${config}>Assistant</a>.`,
      },
    )}`;
  }

  #trial(draft: ConfigDraft): TemplateResult {
    const link = (tab: string, text: string): TemplateResult => html`<a href=${this.link(['setup', tab])}>${text}</a>`;
    return html`${this.news(draft)}<div class="columns trying">${trialPanel(this.tenant, draft)}${card(
      'Ask what a customer would',
      html`<div class="body stack tight"><p>Try a question that your site answers, and one that it does not.</p>
          <p class="muted">If an answer is missing, ${link('knowledge', 'add a document')}. If the tone is wrong,
            <a href=${this.#linkTo('assistant')}>change its instructions</a>.</p></div>
        ${this.#footer('trial', draft.isChanged ? 'Save and continue' : 'Continue', () => draft.save())}`,
    )}</div>`;
  }

  #live({ stored, status, source, sightings }: Standing, isLive: boolean): TemplateResult {
    const onward = (path: string[], title: string, about: string): TemplateResult =>
      html`<li><a href=${this.link(path)}><b>${title}</b><small>${about}</small></a></li>`;
    const next = html`<ul class="body onward">${onward(['setup', 'appearance'], 'Match your brand', 'Its colour, greeting and first questions.')}
      ${this.may('tenant.staff.invite') ? onward(['settings', 'team'], 'Invite your team', 'They answer customers who ask for a person.') : nothing}
      ${onward(['review'], 'Let it act', 'Connect your API, for orders and bookings.')}
      ${onward(['conversations'], 'Read along', 'See what customers ask, and what it said.')}</ul>`;
    return html`${card(
      'Put it on your site',
      html`<div class="body stack">${tagToPaste(this.workspace, status)}${this.#tag.render(stored, siteAddress(stored, source))}${lastSeen(sightings)}</div>
        ${this.#footer('live')}`,
      { about: 'Paste this tag into your site, once for all its pages. Then check that it works.' },
    )}${isLive ? card('What next', next) : nothing}`;
  }

  #content(standing: Standing): TemplateResult {
    const { stored, source, collections } = standing;
    const done = this.#done(standing);
    this.#landing ??= STEPS.find(([step]) => !done[step])?.[0] ?? 'live';
    const step = STEPS.find(([name]) => name === this.query('step'))?.[0] ?? this.#landing;
    const steps = {
      site: () => this.#site.render(siteAddress(stored, source)),
      pages: () => this.#pages(standing),
      assistant: () => loaded(this.draft, (draft) => this.#assistant(draft), 'card'),
      trial: () => loaded(this.draft, (draft) => this.#trial(draft), 'card'),
      live: () => this.#live(standing, done.live),
    };
    const fixing = { admin: this.workspace.admin, action: this.#acting, reload: this.#reload };
    return html`<div class="guide">${stepper(step, done, (one) => this.#linkTo(one))}
      <div class="stack" data-step=${step} tabindex="-1">${step === 'site' ? failure(this.#acting.error) : unreadNotices(stored, collections, fixing)}${keyed(step, steps[step]())}</div></div>`;
  }

  /** The button that was pressed has gone with its step. */
  protected override updated(): void {
    const panel = this.querySelector<HTMLElement>('[data-step]');
    const step = STEPS.find(([name]) => name === panel?.dataset.step)?.[0];
    if (this.#shown && step !== this.#shown) panel?.focus({ preventScroll: true });
    this.#shown = step;
  }

  protected override render(): unknown {
    return loaded(this.#standing, (standing) => this.#content(standing), 'card');
  }
}
