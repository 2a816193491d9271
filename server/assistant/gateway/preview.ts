import type { Preview } from '../../../shared/cards.js';
import type { JsonObject } from '../../../shared/json.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import type { CallOutcome } from '../../tools/contracts/adapter.js';
import type { AgentContractTool } from '../../tools/contracts/contract.js';
import { AttemptEnded, type Call } from './call.js';
import { actionId, type Grant } from './call-request.js';
import { argumentRows, previewOf } from './card-contents.js';
import { dispatch, type GatewayServices, previewLocally } from './dispatch.js';
import { propertiesOf } from './form-fields.js';

export type Previewed =
  { status: 'done'; preview?: Preview } | Extract<CallOutcome, { status: 'refused' | 'unauthorized' }>;

export function previewToolOf({ tool, source }: Grant): AgentContractTool | undefined {
  return source.contract.tools.find(({ name, risk }) => name === tool.preview_tool && risk === 'read');
}

export function hasPreview({ local }: GatewayServices, grant: Grant): boolean {
  return grant.source.contract.locator.type === 'local'
    ? local.hasPreview(grant.tool)
    : previewToolOf(grant) !== undefined;
}

/** The journal step in which a call's preview runs. */
export function previewStep({ grant, setting, arguments: args }: Call): {
  kind: 'read';
  label: string;
  fingerprint: string;
  timeoutMs: number;
} {
  const label = `Preview: ${grant.tool.title}`;
  return { kind: 'read', label, fingerprint: actionId(grant, args), timeoutMs: setting.timeoutMs };
}

/** Asks the tool what the call would do. `key` names this asking. Throws if no answer can be had. */
export async function fetchPreview(
  services: GatewayServices,
  { setting, grant, arguments: args, account, scopes }: Call,
  key: string,
  signal: AbortSignal,
): Promise<Previewed> {
  const tool = previewToolOf(grant);
  // The agent kit's previews share their tool's schema, so they get everything. Any other gets what it names.
  const isTwin = tool?.binding?.preview_only === true && tool.input_schema.additionalProperties !== false;
  const taken = new Set(isTwin ? Object.keys(args) : tool && propertiesOf(tool.input_schema).map(({ name }) => name));
  const pick = (wanted: boolean): JsonObject =>
    Object.fromEntries(Object.entries(args).filter(([name]) => taken.has(name) === wanted));
  const outcome = tool
    ? await dispatch(services, setting, {
        source: grant.source,
        tool,
        arguments: pick(true),
        account,
        scopes,
        signal,
        idempotencyKey: fingerprint([setting.turnId, key]),
        onProgress: () => {},
        ask: async () => ({ accept: false }),
      })
    : await previewLocally(services, setting, { tool: grant.tool, arguments: args, signal });
  if (outcome.status === 'unauthorized' || (outcome.status === 'refused' && !outcome.unreachable)) return outcome;
  if (outcome.status !== 'done') throw new Error('The details of this action could not be fetched.');
  const preview = previewOf(outcome.result);
  // A remote preview cannot speak for arguments that it never saw, so those are listed beside it.
  if (tool && preview.rows) preview.rows.push(...argumentRows(pick(false)));
  return { status: 'done', preview };
}

/** Ends the attempt unless the tool gave a preview. */
export function previewIn(previewed: Previewed & { correctable?: boolean }): Preview | undefined {
  if (previewed.status !== 'done') throw new AttemptEnded(previewed);
  return previewed.preview;
}
