import type { Admin, ConfigCheck, StoredTenant, TenantConfigInput, TenantStatus, ToolChoice } from 'foyer-chat/admin';
import type { ReactiveControllerHost } from 'lit';
import { type Difference, differences } from '../../../../shared/differences.js';
import type { Problem } from '../../../../shared/errors.js';
import { isRecord } from '../../../../shared/json.js';
import { merged } from '../../../../shared/merge.js';
import { Action, failedWith, problemsOf } from '../../ui/action.js';
import { afterPause } from '../../ui/delay.js';
import { Kept } from '../../ui/drafts.js';
import { toast } from '../../ui/toast.js';
import { type ConfigText, readYaml } from './config-text.js';
import { inheritedBy, laidOver } from './inherited.js';
import { FORGOTTEN, HIDDEN } from './key-marks.js';
import { listIn, namesIn, type Path, valueAt, withValue } from './paths.js';
import { isUnfinished } from './rule-kinds.js';
import { type Schema, schemaAt } from './schema.js';
import { hideKeys, withoutKeys } from './secrets.js';
import { liveText } from './written.js';
import { rewrite, withTheirComments } from './yaml-edit.js';

type Host = Pick<ReactiveControllerHost, 'requestUpdate'>;

interface Saved {
  stored: StoredTenant;
  status: TenantStatus;
  text: string;
}

interface Edit {
  /** The version that it began from, and that version's text. */
  version: number;
  base: string;
  /** The text before the forms changed it. Each change is made to this, so a field that is emptied and filled keeps its comment. */
  typed: string;
  text: string;
}

const edits = new Kept<Edit>('config', (edit) => ({
  ...edit,
  typed: withoutKeys(edit.typed, edit.base),
  text: withoutKeys(edit.text, edit.base),
}));

/** One tenant's unsaved config. The forms and the YAML editor are two views of its text. */
export class ConfigDraft {
  readonly saving: Action;
  /** After a colleague's version has been merged in: the settings that both changed. */
  overlaps: string[] | undefined;
  /** A save has been refused, so what is still empty may be pointed out. */
  wasRefused = false;
  /** What a field holds while it is typed in, which may be more than its value: a last space, or an empty line. */
  readonly typing = new Map<string, { text: string; value: unknown }>();
  #checked: { text: string; result: ConfigCheck } | undefined;
  #read: { text: string; saved: Saved; yaml: ConfigText; shown: unknown } | undefined;

  static async open(host: Host, admin: Admin, id: string): Promise<ConfigDraft> {
    const [saved, { schema, tools }] = await Promise.all([readSaved(admin, id), admin.tenant(id).setup.choices()]);
    const draft = new ConfigDraft(host, admin, saved, schema, tools);
    if (draft.theirChanges) draft.merge();
    else draft.#checkSoon();
    return draft;
  }

  private constructor(
    private readonly host: Host,
    readonly admin: Admin,
    public saved: Saved,
    readonly schema: Schema,
    readonly tools: ToolChoice[],
  ) {
    this.saving = new Action(host);
  }

  get id(): string {
    return this.saved.stored.id;
  }

  get isChanged(): boolean {
    return edits.has(this.id);
  }

  get text(): string {
    return edits.get(this.id)?.text ?? this.saved.text;
  }

  get yaml(): ConfigText {
    return this.#current.yaml;
  }

  /** The server checks the shape, and its problems are shown in place. */
  get config(): TenantConfigInput {
    return this.yaml.value as TenantConfigInput;
  }

  get isChecked(): boolean {
    return !this.isChanged || this.yaml.value === undefined || this.#checked?.text === this.text;
  }

  /** What the server would accept, and nobody means. */
  get #ownProblems(): Problem[] {
    const lost = namesIn(this.at(['providers']))
      .filter((name) => this.at(['providers', name, 'api_key']) === FORGOTTEN)
      .map((name) => ({
        path: `providers.${name}.api_key`,
        message: 'A key is never kept in the browser. Enter it again.',
      }));
    const open = listIn(this.at(['rules'])).flatMap((rule, index) =>
      isUnfinished(rule) ? { path: `rules.${index}.require`, message: 'This rule is not filled in yet.' } : [],
    );
    return [...lost, ...open];
  }

  get problems(): Problem[] {
    const isOfBlank = ({ path }: Problem): boolean => {
      const [, rule] = /^rules\.(\d+)\.(require|facts|bind)\b/.exec(path) ?? [];
      return rule !== undefined && isUnfinished(this.at(['rules', Number(rule)]));
    };
    return [...this.#ownProblems, ...(this.#checked?.result.problems ?? []).filter((one) => !isOfBlank(one))];
  }

  get warnings(): Problem[] {
    return this.#checked?.result.warnings ?? this.saved.status.rules.problems;
  }

  get unguarded(): string[] {
    return this.#checked?.result.unguarded ?? this.saved.status.rules.unguarded;
  }

  /** What a colleague has saved since this edit began. Undefined if nothing. */
  get theirChanges(): Difference[] | undefined {
    const edit = edits.get(this.id);
    if (!edit || edit.version === this.saved.stored.version) return undefined;
    return differences(readYaml(edit.base).value, readYaml(this.saved.text).value);
  }

  /** What is written or inherited there. Undefined stands for the default. */
  at(path: Path): unknown {
    return valueAt(this.#current.shown, path);
  }

  /** Undefined restores the default, or removes an entry. */
  set(path: Path, value: unknown): void {
    const { yaml } = this;
    if (yaml.value === undefined) return;
    // A list is inherited whole, so a change to one item is a change to the list.
    const end = path.findIndex((key) => typeof key === 'number');
    const at = end < 0 ? path : path.slice(0, end);
    const whole = withValue(this.at(at), path.slice(at.length), value);
    // Left out, an heir's setting would be its template's, and not the nothing that the form shows.
    const isCleared = this.saved.stored.overrides && (this.at(at) !== undefined || valueAt(yaml.value, at) === null);
    let config = withValue(yaml.value, at, whole ?? (isCleared ? null : undefined));
    for (let parent = path.slice(0, -1); this.#isEmptySection(config, parent); parent = parent.slice(0, -1))
      config = withValue(config, parent, undefined);
    const typed = edits.get(this.id)?.typed ?? this.saved.text;
    this.#write({ typed, text: rewrite(typed, config) });
  }

  type(text: string): void {
    this.#write({ typed: text, text });
  }

  discard(): void {
    edits.delete(this.id);
    this.typing.clear();
    this.wasRefused = false;
    this.#checked = this.overlaps = undefined;
    this.saving.clear();
  }

  merge(): void {
    const [edit, mine] = [edits.get(this.id), this.yaml.value];
    if (!edit || mine === undefined) return;
    const { text: theirs, stored } = this.saved;
    const { value, overlaps } = merged(readYaml(edit.base).value, mine, readYaml(theirs).value);
    const text = withTheirComments(edit.base, rewrite(edit.text, value), theirs);
    this.overlaps = overlaps;
    this.#write({ version: stored.version, base: theirs, typed: text, text });
  }

  /** Resolves to whether nothing is left unsaved. */
  async save(): Promise<boolean> {
    const edit = edits.get(this.id);
    if (!edit) return true;
    this.wasRefused = true;
    if (this.yaml.value === undefined || this.#ownProblems.length > 0) {
      this.host.requestUpdate();
      return false;
    }
    await this.saving.run(async () => {
      try {
        await this.#put(edit, this.config);
      } catch (error) {
        const problems = problemsOf(error);
        this.overlaps = undefined;
        if (failedWith(error, 'conflict')) this.saved = await readSaved(this.admin, this.id);
        else if (problems.length > 0) this.#checked = { text: edit.text, result: { problems, warnings: [] } };
        else throw error;
      }
    });
    return !this.isChanged;
  }

  async #put({ text, version: ifVersion }: Edit, config: TenantConfigInput): Promise<void> {
    const { tenants } = this.admin;
    // What the server ignores may be a secret in the wrong place, and the text is stored in the clear.
    const { config: meant, warnings } = await tenants.check(this.id, config);
    const ignored = warnings
      .map(({ path }) => path.split('.').map((key) => (/^\d+$/.test(key) ? Number(key) : key)))
      .filter((path) => meant && valueAt(meant, path) === undefined && valueAt(config, path) !== undefined);
    const kept = hideKeys(
      rewrite(
        text,
        ignored.reduce<unknown>((rest, path) => withValue(rest, path, undefined), config),
      ),
      HIDDEN,
    );
    const { version } = await tenants.putWithText(this.id, { config, text: kept }, { ifVersion });
    this.saved = await readSaved(this.admin, this.id);
    const now = edits.get(this.id);
    this.discard();
    if (now && now.text !== text) this.#write({ ...now, version, base: kept });
    toast(`Saved as version ${version}`);
  }

  get #current(): { yaml: ConfigText; shown: unknown } {
    const { text, saved } = this;
    if (this.#read?.text !== text || this.#read.saved !== saved) {
      const yaml = readYaml(text);
      this.#read = { text, saved, yaml, shown: laidOver(inheritedBy(saved.stored), yaml.value) };
    }
    return this.#read;
  }

  /** An empty entry, such as an agent's, is still an entry. */
  #isEmptySection(config: unknown, path: Path): boolean {
    const value = valueAt(config, path);
    const isSection = path.length > 0 && schemaAt(this.schema, path.slice(0, -1)).properties !== undefined;
    return isSection && isRecord(value) && namesIn(value).length === 0;
  }

  #write(change: Partial<Edit> & Pick<Edit, 'typed' | 'text'>): void {
    const { text: base, stored } = this.saved;
    if (change.text === base) this.discard();
    else edits.set(this.id, { version: stored.version, base, ...edits.get(this.id), ...change });
    this.#checkSoon();
    this.host.requestUpdate();
  }

  readonly #checkSoon = afterPause(350, async () => {
    const { text, config } = this;
    if (!this.isChanged || config === undefined) return;
    // If the server cannot be asked, saving will say why.
    const result = await this.admin.tenants.check(this.id, config).catch(() => undefined);
    if (!result || text !== this.text) return;
    this.#checked = { text, result };
    this.host.requestUpdate();
  });
}

async function readSaved(admin: Admin, id: string): Promise<Saved> {
  const [stored, status] = await Promise.all([admin.tenants.get(id), admin.tenants.status(id)]);
  return { stored, status, text: await liveText(admin, stored) };
}
