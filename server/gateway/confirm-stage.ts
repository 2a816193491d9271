import type { Preview } from '../../shared/cards.js';
import type { JsonObject } from '../../shared/json.js';
import type { CallOutcome } from '../contracts/adapter.js';
import type { AgentContractTool } from '../contracts/contract.js';
import { fingerprint } from '../journal/fingerprint.js';
import type { Scope } from '../journal/scope.js';
import { argumentRows, confirmCard, previewOf } from './card-contents.js';
import { dispatch, type GatewayServices } from './dispatch.js';
import { propertiesOf } from './form-fields.js';
import { CallEnded, type CallSetting, type Grant } from './grant.js';
import { cardUnlessRevoked } from './revocation.js';

/** A call that has passed the access stages. */
export interface ClearedCall {
  grant: Grant;
  arguments: JsonObject;
  account: string;
  scopes: string[];
}

/** Permission to send a call as one remote account. */
export interface Approval {
  account: string;
  /** The customer accepted a card for it. */
  confirmed: boolean;
  preview?: Preview;
}

type Unauthorized = Extract<CallOutcome, { status: 'unauthorized' }>;

export function previewToolOf({ tool, source }: Grant): AgentContractTool | undefined {
  return source.contract.tools.find(({ name, risk }) => name === tool.preview_tool && risk === 'read');
}

export function actionId({ source, tool }: Grant, args: JsonObject): string {
  return fingerprint([source.contract.agent_id, tool.name, args]);
}

/** Runs the tool's preview and raises the confirm card, where the call needs one. */
export async function confirm(
  services: GatewayServices,
  setting: CallSetting,
  scope: Scope,
  call: ClearedCall,
): Promise<Approval | Unauthorized> {
  const { grant, account } = call;
  const { tool, source } = grant;
  // Within a turn, a model may reword the arguments of a call that it was told nothing certain about.
  const mayHaveRun =
    tool.risk !== 'read' &&
    ([...setting.notes.uncertain, ...setting.ledger.notes.uncertain].includes(actionId(grant, call.arguments)) ||
      setting.ledger.calls.some((earlier) => earlier.outcome === 'unknown' && earlier.tool === grant.name));
  if (tool.confirmation === 'none' && !mayHaveRun) return { account, confirmed: false };

  const hasPreview =
    source.contract.locator.type === 'local' ? services.local.hasPreview(tool) : previewToolOf(grant) !== undefined;
  const previewed = hasPreview ? await runPreview(services, setting, scope.at('preview'), call) : undefined;
  if (previewed?.status === 'unauthorized') return previewed;
  if (previewed?.status === 'refused') throw new CallEnded('refused', previewed.reason);
  const preview = previewed?.preview;
  const card = confirmCard(grant, call.arguments, preview, mayHaveRun);
  if (!(await cardUnlessRevoked(services, { scope: scope.at('confirm'), setting, grant }, card)))
    throw new CallEnded('declined', '');
  return { account, confirmed: true, preview };
}

function runPreview(
  services: GatewayServices,
  setting: CallSetting,
  scope: Scope,
  { grant, arguments: args, account, scopes }: ClearedCall,
): Promise<{ status: 'done'; preview: Preview } | { status: 'refused'; reason: string } | Unauthorized> {
  const { caller, conversationId, timeoutMs, log } = setting;
  const tool = previewToolOf(grant);
  // The agent kit's previews share their tool's schema, so they get everything. Any other gets what it names.
  const isTwin = tool?.binding?.preview_only === true && tool.input_schema.additionalProperties !== false;
  const taken = new Set(isTwin ? Object.keys(args) : tool && propertiesOf(tool.input_schema).map(({ name }) => name));
  const pick = (wanted: boolean): JsonObject =>
    Object.fromEntries(Object.entries(args).filter(([name]) => taken.has(name) === wanted));
  return scope.step(
    { kind: 'read', label: `Preview: ${grant.tool.title}`, fingerprint: actionId(grant, args), timeoutMs },
    async ({ signal }) => {
      const outcome = tool
        ? await dispatch(services, setting, {
            source: grant.source,
            tool,
            arguments: pick(true),
            account,
            scopes,
            signal,
            idempotencyKey: fingerprint([setting.turnId, scope.key]),
            onProgress: () => {},
            ask: async () => ({ accept: false }),
          })
        : await services.local.preview(grant.tool, args, { ...caller, conversationId, signal }, log);
      if (outcome.status === 'unauthorized' || (outcome.status === 'refused' && !outcome.unreachable)) return outcome;
      if (outcome.status !== 'done') throw new Error('The details of this action could not be fetched.');
      const preview = previewOf(outcome.result);
      // A remote preview cannot speak for arguments that it never saw, so those are listed beside it.
      if (tool && preview.rows) preview.rows.push(...argumentRows(pick(false)));
      return { status: 'done', preview } as const;
    },
  );
}
