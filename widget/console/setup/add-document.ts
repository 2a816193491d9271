import type { DocumentSummary, TenantApi } from 'foyer-chat/admin';
import { html } from 'lit';
import { ask } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { toast } from '../ui/toast.js';
import { SeenDocuments } from './seen-documents.js';

/** Resolves to the namespace that got a document, if one did. */
export async function askForDocument(
  knowledge: TenantApi['knowledge'],
  usual: string,
  listed: DocumentSummary[],
): Promise<string | undefined> {
  const seen = new SeenDocuments(knowledge, usual, listed);
  let chosen: string | undefined;
  await ask({
    title: 'Add a document',
    about: html`For a whole site, add a source. For files and folders, use <code>foyer ingest</code>.`,
    fields: (problems) => html`<div class="pair">
        ${field({ name: 'namespace', label: 'Namespace', value: usual, required: true, problems })}
        ${field({
          name: 'document.id',
          label: 'Id',
          placeholder: 'returns',
          required: true,
          hint: 'A listed id replaces that document.',
          problems,
        })}
      </div>
      ${field({ name: 'document.title', label: 'Title', hint: 'Optional. Taken from the first heading.', problems })}
      ${field({
        name: 'document.url',
        label: 'Link',
        placeholder: 'https://…',
        hint: 'Optional. Where a customer can read it.',
        problems,
      })}
      ${field({ name: 'document.text', label: 'Text', rows: 7, required: true, hint: 'Plain text or Markdown.', problems })}`,
    confirm: 'Add document',
    submit: async ({
      namespace = '',
      'document.id': id = '',
      'document.text': text = '',
      'document.title': title,
      'document.url': url,
    }) => {
      const document = { id, text, title: title || undefined, url: url || undefined };
      const advice = 'Yours was not saved. Choose another id, or add it again to put yours under this one.';
      const { status } = await seen.write(namespace, id, advice, (condition) =>
        knowledge.put(namespace, document, condition),
      );
      toast(status === 'added' ? 'Document added' : 'Document replaced');
      chosen = namespace;
    },
  });
  return chosen;
}
