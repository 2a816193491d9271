import type { TenantKnowledge, UploadResult } from 'foyer-chat/admin';
import { html, nothing, type ReactiveController, type ReactiveControllerHost, type TemplateResult } from 'lit';
import { messageOf } from '../../../../shared/errors.js';
import { MAX_FILE_BYTES } from '../../../../shared/limits.js';
import { failedWith } from '../../ui/action.js';
import { plural } from '../../ui/format.js';
import { badge, button, emblem } from '../../ui/pieces.js';
import { toast } from '../../ui/toast.js';
import { base64Of, droppedFiles, type NamedFile } from './dropped-files.js';

const OUTCOMES = { added: 'Added', changed: 'Replaced', unchanged: 'Already here' };

interface Upload extends NamedFile {
  namespace: string;
  /** Whether it may take the place of a document with its name. */
  replaces?: boolean;
  state: 'waiting' | 'reading' | 'done' | 'clash' | 'failed';
  result?: UploadResult;
  error?: unknown;
}

interface UploadsOptions {
  api(): TenantKnowledge;
  namespace(): string;
  onDocuments(): unknown;
}

/** A place to drop files, and what became of each. One bad file stops no other. */
export class Uploads implements ReactiveController {
  #uploads: Upload[] = [];
  #isWorking = false;
  #isOver = false;
  #page = new AbortController();

  constructor(
    private readonly host: ReactiveControllerHost,
    private readonly options: UploadsOptions,
  ) {
    host.addController(this);
  }

  /** A file that misses the zone would otherwise be opened in place of the console. */
  hostConnected(): void {
    this.#page = new AbortController();
    const { signal } = this.#page;
    for (const type of ['dragover', 'drop'] as const)
      addEventListener(type, (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault(), {
        signal,
      });
    addEventListener('beforeunload', (event) => this.#isWorking && event.preventDefault(), { signal });
  }

  hostDisconnected(): void {
    this.#page.abort();
  }

  render(): TemplateResult {
    const hover = (isOver: boolean): void => {
      this.#isOver = isOver;
      this.host.requestUpdate();
    };
    const drop = ({ dataTransfer }: DragEvent): void => {
      hover(false);
      if (dataTransfer)
        droppedFiles(dataTransfer).then(
          (files) => this.#add(files),
          (error) => toast(`That could not be opened. ${messageOf(error)}`),
        );
    };
    const pick = ({ target }: Event): void => {
      if (!(target instanceof HTMLInputElement)) return;
      this.#add([...(target.files ?? [])].map((file) => ({ name: file.name, file })));
      target.value = '';
    };
    return html`<div class="stack tight">
      <label class="drop-zone ${this.#isOver ? 'over' : ''}" @dragover=${() => hover(true)} @dragleave=${() => hover(false)} @drop=${drop}>
        ${emblem('info', 'file')}
        <span><b>Drop files or a folder here, or <u>choose files</u></b>
          <small>PDF, Word, Excel, CSV, HTML, Markdown or text, up to 50 MB each</small></span>
        <input class="unseen" type="file" multiple aria-label="Choose files" @change=${pick}>
      </label>${this.#list()}</div>`;
  }

  #add(files: NamedFile[]): void {
    const namespace = this.options.namespace();
    this.#uploads.push(...files.map((file): Upload => ({ ...file, namespace, state: 'waiting' })));
    void this.#work();
  }

  async #work(): Promise<void> {
    this.host.requestUpdate();
    if (this.#isWorking) return;
    this.#isWorking = true;
    const next = (): Upload | undefined => this.#uploads.find(({ state }) => state === 'waiting');
    for (let upload = next(); upload; upload = next()) {
      upload.state = 'reading';
      this.host.requestUpdate();
      Object.assign(upload, await this.#send(upload));
    }
    this.#isWorking = false;
    this.host.requestUpdate();
    this.options.onDocuments();
  }

  async #send({ name, file, namespace, replaces }: Upload): Promise<Pick<Upload, 'state' | 'result' | 'error'>> {
    try {
      if (file.size > MAX_FILE_BYTES) throw new Error('It is over the limit of 50 MB. Split it into several.');
      const condition = replaces ? {} : { ifUpdatedAt: 'never' };
      return {
        state: 'done',
        result: await this.options.api().upload(namespace, { name, base64: await base64Of(file) }, condition),
      };
    } catch (error) {
      return { state: failedWith(error, 'conflict') ? 'clash' : 'failed', error };
    }
  }

  #again(uploads: Upload[], replaces?: boolean): void {
    for (const upload of uploads) Object.assign(upload, { state: 'waiting', replaces });
    void this.#work();
  }

  #list(): TemplateResult {
    const all = this.#uploads;
    const inState = (...states: Upload['state'][]): Upload[] => all.filter(({ state }) => states.includes(state));
    const [left, done, clashes] = [inState('waiting', 'reading').length, inState('done').length, inState('clash')];
    const summary =
      left > 0
        ? `Reading file ${all.length - left + 1} of ${all.length}`
        : `${done} of ${plural(all.length, 'file')} read`;
    const clear = (): void => {
      this.#uploads = [];
      this.host.requestUpdate();
    };
    return html`<div class="uploads" ?hidden=${all.length === 0}>
      <div class="row wrap"><b class="grow" role="status">${all.length > 0 ? summary : ''}</b>
        ${clashes.length > 1 ? button(`Replace all ${clashes.length}`, () => this.#again(clashes, true), { look: 'small' }) : nothing}
        ${left > 0 ? html`<progress aria-label="Files read" max=${all.length} value=${all.length - left}></progress>` : button('Clear', clear, { look: 'quiet small', name: 'Clear this list' })}</div>
      <ul tabindex="0" aria-label="Files">${all.map((upload) => this.#row(upload))}</ul></div>`;
  }

  #row(upload: Upload): TemplateResult {
    const { name, state, result, error } = upload;
    const mayPass = ['unreachable', 'invalid_token', 'database_unavailable', 'closed'] as const;
    const looks: Record<Upload['state'], () => [mark: TemplateResult, notes: string[]]> = {
      waiting: () => [badge('plain', 'Waiting'), []],
      reading: () => [badge('info', 'Reading', 'refresh'), []],
      done: () => [
        badge(result?.warnings.length ? 'warn' : 'good', OUTCOMES[result?.status ?? 'added'], 'check'),
        result?.warnings ?? [],
      ],
      clash: () => [
        button('Replace', () => this.#again([upload], true), { look: 'small', name: `Replace ${name}` }),
        ['A different document has this name.'],
      ],
      failed: () => [
        mayPass.some((code) => failedWith(error, code))
          ? button('Try again', () => this.#again([upload], upload.replaces), {
              look: 'small',
              name: `Try ${name} again`,
            })
          : badge('bad', 'Not read', 'alert'),
        [messageOf(error)],
      ],
    };
    const [mark, notes] = looks[state]();
    return html`<li class="row"><div class="grow"><span class="clip"><bdi>${name}</bdi></span>
      ${notes.map((note) => html`<small class=${state === 'failed' ? 'problem' : ''}>${note}</small>`)}</div>${mark}</li>`;
  }
}
