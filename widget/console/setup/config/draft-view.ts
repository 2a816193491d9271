import { html, nothing, type TemplateResult } from 'lit';
import { TenantView } from '../../shell/tenant-view.js';
import { differenceList } from '../../ui/changes.js';
import { button, notice } from '../../ui/pieces.js';
import { Resource } from '../../ui/resource.js';
import { failure } from '../../ui/states.js';
import type { ConfigDraft } from './draft.js';

/** A page that edits the tenant's draft config. */
export class DraftView extends TenantView {
  /** The YAML library comes with it, and only these pages need that. */
  protected readonly draft = new Resource(this, {
    read: async () => (await import('./draft.js')).ConfigDraft.open(this, this.workspace.admin, this.tenant.id),
  });

  /** Why a save failed, and what to do about a colleague's version. */
  protected news(draft: ConfigDraft): TemplateResult {
    return html`${conflict(draft)}${failure(draft.saving.error)}`;
  }
}

function conflict(draft: ConfigDraft): unknown {
  const { overlaps, theirChanges } = draft;
  const { version } = draft.saved.stored;
  if (theirChanges)
    return notice(
      'bad',
      html`<div class="stack tight">
        <p><b>Someone else saved version ${version} while you were editing.</b> Nothing of yours was saved, or lost.</p>
        ${theirChanges.length > 0 ? html`<div class="theirs" role="group" aria-label="What changed" tabindex="0">${differenceList(theirChanges)}</div>` : nothing}
        <div class="row wrap">${button('Merge with mine', () => draft.merge(), { look: 'small primary', disabled: draft.yaml.value === undefined })}
          ${button('Discard mine', () => draft.discard(), { look: 'small' })}</div></div>`,
    );
  if (!overlaps) return nothing;
  const both =
    overlaps.length > 0 ? html` You both changed <code>${overlaps.join(', ')}</code>; yours stands there.` : nothing;
  return notice(
    overlaps.length > 0 ? 'warn' : 'info',
    html`The changes of version ${version} are in your draft now.${both} Check it, then save.`,
  );
}
