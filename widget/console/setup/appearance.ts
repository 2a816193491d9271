import type { StoredTenant, TenantConfigPatch } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { mergedList } from '../../../shared/merge.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action, problemsOf } from '../ui/action.js';
import { conflictNotice } from '../ui/conflict.js';
import { Kept } from '../ui/drafts.js';
import { captioned, field, linesOf, segments, submitted, typed } from '../ui/fields.js';
import { badge, button } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { ConfigConflict, overVersion } from './over-version.js';

const USUAL_ACCENT = '#3d4fdb';
const SIDES = [
  ['left', 'Left'],
  ['right', 'Right'],
] as const;
const SCHEMES = [
  ['auto', 'Auto'],
  ['light', 'Light'],
  ['dark', 'Dark'],
] as const;

type Look = Record<'name' | 'avatar' | 'greeting' | 'starters' | 'accent' | 'side' | 'color_scheme' | 'locale', string>;

interface AppearanceDraft {
  changes: Record<string, string>;
  /** The version that the edit began from. */
  base: StoredTenant;
}

const drafts = new Kept<AppearanceDraft>('appearance');

function lookOf({ config: { widget } }: StoredTenant): Look {
  const { name = '', avatar = '', greeting = '', accent = '', locale = '', side, color_scheme } = widget;
  return { name, avatar, greeting, accent, locale, side, color_scheme, starters: widget.starters.join('\n') };
}

/** The widget's looks, beside the real widget wearing them. */
export class AppearanceTab extends TenantView {
  readonly #saving = new Action(this);
  readonly #stored = new Resource(this, { read: () => this.workspace.admin.tenants.get(this.tenant.id) });
  #attempts = 0;

  /** The widget is the server's own build. A browser remembers a failed import, so each attempt has its own address. */
  readonly #widget = new Resource(this, {
    read: async () => {
      const address = `${this.workspace.url}/widget/chat.js${this.#attempts++ > 0 ? `?${Date.now()}` : ''}`;
      const entry: { default: Promise<{ define(): void }> } = await import(/* @vite-ignore */ address);
      (await entry.default).define();
      return true;
    },
  });

  get #draft(): AppearanceDraft | undefined {
    return drafts.get(this.tenant.id);
  }

  #change(stored: StoredTenant, key: keyof Look, value: string): void {
    const { changes, base }: AppearanceDraft = this.#draft ?? { changes: {}, base: stored };
    changes[key] = value;
    if (value === lookOf(stored)[key]) delete changes[key];
    if (Object.keys(changes).length > 0) drafts.set(stored.id, { changes, base });
    else this.#discard();
    this.requestUpdate();
  }

  #discard(): void {
    drafts.delete(this.tenant.id);
    this.#saving.clear();
  }

  async #save(): Promise<void> {
    const { admin } = this.workspace;
    const draft = this.#draft;
    if (!draft) return;
    const entries = Object.entries(draft.changes).map(([key, value]) => [
      key,
      key === 'starters' ? linesOf(value) : value.trim() || null,
    ]);
    const patch: TenantConfigPatch = { widget: Object.fromEntries(entries) };
    const advice = 'Nothing of yours was saved. The form now shows their version with your changes.';
    await this.#saving.run(async () => {
      try {
        await overVersion(admin, draft.base, advice, (seen) => admin.tenants.patch(this.tenant.id, patch, seen));
      } catch (error) {
        if (error instanceof ConfigConflict) this.#rebase(error.live);
        throw error;
      } finally {
        await this.#stored.reload();
      }
      this.#discard();
      toast('Saved. Customers see it on their next page');
    });
  }

  /** Lays the draft over a colleague's version, keeping the starters that they added. */
  #rebase(live: StoredTenant): void {
    const draft = this.#draft;
    if (!draft) return;
    const { base, changes } = draft;
    if (changes.starters !== undefined) {
      const { value } = mergedList([
        base.config.widget.starters,
        linesOf(changes.starters),
        live.config.widget.starters,
      ]);
      changes.starters = value.join('\n');
    }
    drafts.set(live.id, { changes, base: live });
  }

  #failure(): unknown {
    const { error } = this.#saving;
    if (error instanceof ConfigConflict)
      return conflictNotice(
        error,
        button('Save on top', () => this.#save(), { look: 'small' }),
      );
    return problemsOf(error).some(({ path }) => path.startsWith('widget.')) ? nothing : failure(error);
  }

  #form(stored: StoredTenant, look: Look): TemplateResult {
    const set =
      (key: keyof Look) =>
      (value: string): void =>
        this.#change(stored, key, value);
    const problems = problemsOf(this.#saving.error);
    const text = (
      key: keyof Look,
      label: string,
      more: { hint?: string; placeholder?: string; rows?: number } = {},
    ): TemplateResult => field({ name: `widget.${key}`, label, value: look[key], input: set(key), problems, ...more });
    const draft = this.#draft;
    const colour = !look.accent || CSS.supports('color', look.accent);
    const accentProblems = colour
      ? problems
      : [{ path: 'widget.accent', message: 'Give a colour such as #0a7d55 or teal.' }];
    return html`<form class="card" @submit=${submitted(() => this.#save())}>
      <div class="body stack">
        <div class="pair">
          ${text('name', 'Name', { placeholder: stored.config.supervisor.assistant_name, hint: 'At the top of the chat.' })}
          <div class="row inline">${field({
            name: 'widget.accent',
            label: 'Accent colour',
            placeholder: USUAL_ACCENT,
            value: look.accent,
            input: set('accent'),
            problems: accentProblems,
          })}
            <input type="color" aria-label="Pick the accent colour"
              .value=${/^#[\da-f]{6}$/i.test(look.accent) ? look.accent : USUAL_ACCENT}
                @input=${(event: Event) => set('accent')(typed(event))}></div>
        </div>
        ${text('greeting', 'Greeting', { rows: 2, hint: 'Without one, customers are greeted in their own language.' })}
        ${text('starters', 'Starters', { rows: 3, hint: 'First messages to offer, one to a line.' })}
        <div class="pair">
          ${text('avatar', 'Picture', { placeholder: 'https://…', hint: 'The address of an image, on HTTPS.' })}
          ${text('locale', 'Language', { placeholder: 'The page’s own', hint: 'A code such as de or pt-BR.' })}
        </div>
        <div class="pair">
          ${captioned('Colour scheme', segments('Colour scheme', SCHEMES, look.color_scheme, set('color_scheme')))}
          ${captioned('Side of the page', segments('Side of the page', SIDES, look.side, set('side')))}
        </div>
        ${this.#failure()}
      </div>
      <footer><span class="grow">${
        draft ? badge('warn', 'Unsaved changes') : html`<small>Version ${stored.version} is live</small>`
      }</span>
        ${button('Discard', () => this.#discard(), { look: 'quiet', disabled: !draft })}
        ${button('Save', 'submit', { look: 'primary', busy: this.#saving.busy, disabled: !draft || !colour })}</footer>
    </form>`;
  }

  #preview({ id, config }: StoredTenant, look: Look): TemplateResult {
    const chat = (): TemplateResult => html`<foyer-chat server=${this.workspace.url} tenant=${id}
        .name=${look.name || config.supervisor.assistant_name}
      .avatar=${look.avatar.startsWith('http:') ? '' : look.avatar} .greeting=${look.greeting}
        .starters=${linesOf(look.starters)} .accent=${look.accent}
      .colorScheme=${look.color_scheme} .locale=${look.locale || 'en'}
      .token=${config.require_sign_in ? this.#previewToken : undefined}></foyer-chat>`;
    return html`<section class="preview ${look.side}" aria-label="Live preview">
      ${loaded(this.#widget, chat, 'card')}<small>This is the real assistant. What you send starts a real conversation.</small>
    </section>`;
  }

  readonly #previewToken = (): Promise<string> => this.tenant.setup.previewToken();

  protected override render(): unknown {
    return loaded(
      this.#stored,
      (stored) => {
        const look = { ...lookOf(stored), ...this.#draft?.changes };
        return html`<div class="columns dressing">${this.#form(stored, look)}${this.#preview(stored, look)}</div>`;
      },
      'card',
    );
  }
}
