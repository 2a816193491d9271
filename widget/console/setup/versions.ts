import type { StoredTenant } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { type Difference, differences } from '../../../shared/differences.js';
import { TenantView } from '../shell/tenant-view.js';
import { differenceList } from '../ui/changes.js';
import { ask } from '../ui/dialog.js';
import { dateTime } from '../ui/format.js';
import { listingOf, Paged } from '../ui/paging.js';
import { badge, button, card } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { ConfigConflict, overVersion } from './over-version.js';

const PAGE = 50;

interface Comparison {
  live: StoredTenant;
  chosen: number;
  /** For the live version, what it changed. For an earlier one, what going back to it would change. */
  changes: Difference[];
}

export class VersionsTab extends TenantView {
  readonly #versions = new Paged(this, {
    page: async (after) => {
      const page = await this.workspace.admin.tenants.versions(this.tenant.id, {
        after: after ? Number(after) : undefined,
        limit: PAGE,
      });
      return listingOf(page, PAGE, ({ version }) => String(version));
    },
  });

  readonly #comparison = new Resource<Comparison>(this, {
    key: () => this.query('version'),
    read: async () => {
      const { tenants } = this.workspace.admin;
      const { id } = this.tenant;
      const [live, [, previous]] = await Promise.all([tenants.get(id), tenants.versions(id, { limit: 2 })]);
      const chosen = Number(this.query('version')) || live.version;
      const version = chosen === live.version ? previous?.version : chosen;
      const other = version === undefined ? live : await tenants.get(id, { version });
      const [from, to] = (chosen === live.version ? [other, live] : [live, other]).map(({ config }) => config);
      return { live, chosen, changes: differences(from, to) };
    },
  });

  async #rollBack({ live, chosen }: Comparison): Promise<void> {
    const { admin } = this.workspace;
    const advice = 'Nothing was rolled back. Rolling back now would undo their changes too.';
    let seen = live;
    const done = await ask({
      title: `Roll back to version ${chosen}?`,
      about:
        'Its config, with the providers’ keys that it had, is saved again as a new version and serves customers at once. No version is lost.',
      confirm: 'Roll back',
      submit: () =>
        overVersion(admin, seen, advice, (condition) => admin.tenants.rollback(live.id, chosen, condition)).catch(
          (error: unknown) => {
            if (error instanceof ConfigConflict) seen = error.live;
            throw error;
          },
        ),
    });
    await Promise.all([this.#versions.resource.reload(), this.#comparison.reload()]);
    if (!done) return;
    toast(`Rolled back to version ${chosen}`);
    location.assign(this.link(['setup', 'versions']));
  }

  #changes(comparison: Comparison): TemplateResult {
    const { chosen, changes } = comparison;
    const live = comparison.live.version;
    if (chosen === live) {
      const first = blank(
        'clock',
        'Nothing to compare',
        'Each save makes a version, and you can go back to any of them from here.',
      );
      return card(`Version ${live}`, changes.length > 0 ? differenceList(changes) : first, {
        about: changes.length > 0 ? 'It is live. This is what it changed.' : 'It is live.',
      });
    }
    const controls =
      changes.length > 0
        ? button('Roll back to this version', () => this.#rollBack(comparison), { icon: 'undo' })
        : nothing;
    const about =
      changes.length > 0
        ? `Rolling back would make these changes to version ${live}.`
        : 'It is the same as the live version.';
    return card(`Version ${chosen}`, differenceList(changes), { about, controls });
  }

  #list(versions: { version: number; createdAt: string }[]): TemplateResult {
    const chosen = Number(this.query('version')) || versions[0]?.version;
    return html`<ul class="picks">${versions.map(
      (
        { version, createdAt },
        index,
      ) => html`<li><a class="row" href=${this.link(['setup', 'versions'], { version: String(version) })}
        aria-current=${version === chosen}>
        <span class="grow"><b>Version ${version}</b><small class="clip">${dateTime(createdAt)}</small></span>
        ${index === 0 ? badge('good', 'Live') : nothing}</a></li>`,
    )}</ul>${this.#versions.more()}`;
  }

  protected override render(): TemplateResult {
    return html`<div class="columns history">
      <div class="card">${loaded(this.#versions.resource, ({ items }) => this.#list(items))}</div>
      <div class="stack">${loaded(this.#comparison, (comparison) => this.#changes(comparison), 'card')}</div>
    </div>`;
  }
}
