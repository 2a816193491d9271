import type { Admin, NamespaceSummary, StoredTenant } from 'foyer-chat/admin';
import { html, type TemplateResult } from 'lit';
import type { Action } from '../../ui/action.js';
import { plural } from '../../ui/format.js';
import { button, notice } from '../../ui/pieces.js';
import { failure } from '../../ui/states.js';
import { toast } from '../../ui/toast.js';
import { overVersion } from '../over-version.js';
import { readerFix, readersOf } from './readers.js';

interface Fixing {
  admin: Admin;
  action: Action;
  reload(): unknown;
}

/** Points out the documents that no agent reads. */
export function unreadNotices(stored: StoredTenant, collections: NamespaceSummary[], fixing: Fixing): TemplateResult {
  const unread = collections.filter(
    ({ namespace, documents }) => documents > 0 && readersOf(stored.config, namespace).length === 0,
  );
  const fixButton = (namespace: string, { admin, action, reload }: Fixing): TemplateResult => {
    const { label, patch } = readerFix(stored.config, namespace);
    const fix = async (): Promise<void> => {
      await overVersion(admin, stored, 'Nothing of yours was saved. Try again.', (seen) =>
        admin.tenants.patch(stored.id, patch, seen),
      ).finally(reload);
      toast('Done. The assistant answers from it now');
    };
    return button(label, () => action.run(fix), { look: 'small primary', busy: action.busy });
  };
  return html`${unread.map(({ namespace, documents }) =>
    notice(
      'warn',
      html`<div class="row wrap"><span class="grow roomy"><b>No agent reads “<bdi>${namespace}</bdi>”,</b> so the assistant cannot answer from its ${plural(documents, 'document')}.</span>
        ${fixButton(namespace, fixing)}</div>`,
    ),
  )}${failure(fixing.action.error)}`;
}
