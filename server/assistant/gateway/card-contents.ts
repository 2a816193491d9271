import type { ConfirmCardContent, InstallCardContent, Preview } from '../../../shared/cards.js';
import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import { humanise, shorten } from '../../../shared/words.js';
import type { GrantedTool } from './call-request.js';
import { labelOf, propertiesOf } from './form-fields.js';
import { MAX_CELL_CHARS } from './hinted-view.js';
import { fieldsOf } from './record-fields.js';

const MAX_ABILITIES = 12;
const MAX_PREVIEW_ROWS = 50;
const MAX_PHRASE_CHARS = 30;
const RISK_ORDER = ['admin', 'side_effect', 'write', 'read'];

type Rows = ConfirmCardContent['rows'];

export type Warnings = Pick<ConfirmCardContent, 'mayHaveRun' | 'doneAt' | 'changes'>;

export function installCard({ name, source: { contract } }: GrantedTool, args: JsonObject): InstallCardContent {
  // The riskiest come first, so that a long list cannot push them off the card.
  const tools = contract.tools.filter(({ binding }) => !binding?.preview_only);
  const abilities = tools
    .toSorted((a, b) => RISK_ORDER.indexOf(a.risk) - RISK_ORDER.indexOf(b.risk))
    .slice(0, MAX_ABILITIES);
  return {
    kind: 'install',
    title: contract.display_name,
    description: shorten(contract.description, 400),
    agentId: contract.agent_id,
    publisher: contract.publisher,
    host: contract.locator.type === 'local' ? '' : new URL(contract.locator.url).host,
    abilities: abilities.map(({ title, risk }) => ({ title, risk })),
    tool: name,
    arguments: args,
  };
}

export function confirmCard(
  { name, tool }: GrantedTool,
  args: JsonObject,
  preview: Preview | undefined,
  warnings: Warnings = {},
): ConfirmCardContent {
  const phrase = tool.title.length <= MAX_PHRASE_CHARS ? tool.title.toLowerCase() : 'confirm';
  return {
    kind: 'confirm',
    title: preview?.title ?? tool.title,
    description: preview?.description,
    rows:
      preview?.rows ??
      argumentRows(args, new Map(propertiesOf(tool.input_schema).map((property) => [property.name, property.schema]))),
    tool: name,
    arguments: args,
    risk: tool.risk,
    phrase: tool.confirmation === 'type_to_confirm' ? phrase : undefined,
    ...warnings,
  };
}

/** A preview from what a tool returned: in that shape already, or else the fields of a record. */
export function previewOf(result: Json): Preview {
  if (!isJsonObject(result))
    return { description: typeof result === 'string' ? shorten(result, MAX_CELL_CHARS) : undefined };
  const text = (value: Json | undefined): string | undefined =>
    value === undefined || value === null ? undefined : shorten(wordsFor(value), MAX_CELL_CHARS);
  const isRow = (row: Json): row is JsonObject => isJsonObject(row) && 'label' in row;
  const listed = Array.isArray(result.rows) && result.rows.every(isRow) ? result.rows : undefined;
  // Whatever else stands beside well-formed rows is the tool's own, and stays off the card.
  const isPreview = listed || Object.keys(result).every((key) => ['title', 'description', 'rows'].includes(key));
  if (!isPreview) return { rows: fieldsOf(result).map(({ label, value }) => ({ label, value: wordsFor(value) })) };
  const rows = listed?.slice(0, MAX_PREVIEW_ROWS);
  return {
    title: text(result.title),
    description: text(result.description),
    rows: rows?.map(({ label, value }) => ({ label: text(label) ?? '', value: text(value) ?? '' })),
  };
}

/** Every argument, whole: the customer is agreeing to all of it. */
export function argumentRows(
  args: JsonObject,
  schemas = new Map<string, Record<string, unknown>>(),
  prefix = '',
): Rows {
  return Object.entries(args).flatMap(([name, value]) => {
    const label = prefix ? `${prefix} · ${humanise(name)}` : labelOf(name, schemas.get(name));
    return isJsonObject(value) && Object.keys(value).length > 0
      ? argumentRows(value, undefined, label)
      : [{ label, value: wordsFor(value) }];
  });
}

function wordsFor(value: Json): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  if (value === null) return '—';
  if (Array.isArray(value)) return value.map(wordsFor).join(value.some(isJsonObject) ? '; ' : ', ') || '—';
  if (typeof value !== 'object') return String(value);
  return (
    Object.entries(value)
      .map(([name, inner]) => `${humanise(name)}: ${wordsFor(inner)}`)
      .join(', ') || '—'
  );
}
