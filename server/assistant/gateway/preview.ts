import type { Preview } from '../../../shared/cards.js';
import type { AgentContractTool } from '../../../shared/contract.js';
import type { JsonObject } from '../../../shared/json.js';
import type { Previewed } from '../../conversations/journal/step-values.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import { AttemptEnded, type Call } from './call.js';
import { actionId, type GrantedTool } from './call-request.js';
import { argumentRows, previewOf } from './card-contents.js';
import { dispatch, type GatewayServices } from './dispatch.js';
import { propertiesOf } from './form-fields.js';

export function previewToolOf({ tool, source }: GrantedTool): AgentContractTool | undefined {
  return source.contract.tools.find(({ name, risk }) => name === tool.preview_tool && risk === 'read');
}

/** The journal step in which a call's preview runs. */
export function previewStep({ granted, setting, arguments: args }: Call): {
  kind: 'read';
  label: `Preview: ${string}`;
  fingerprint: string;
  timeoutMs: number;
} {
  const label = `Preview: ${granted.tool.title}` as const;
  return { kind: 'read', label, fingerprint: actionId(granted, args), timeoutMs: setting.timeoutMs };
}

/** Asks the tool what the call would do. `key` names this asking. Throws if no answer can be had. */
export async function fetchPreview(
  services: GatewayServices,
  { setting, granted, arguments: args, account, scopes }: Call,
  key: string,
  signal: AbortSignal,
): Promise<Previewed> {
  const tool = previewToolOf(granted);
  if (!tool) return { status: 'done' };
  // A preview that shares its tool's schema gets everything. Any other gets what it names.
  const { input_schema: schema, binding } = tool;
  const isTwin =
    schema === granted.tool.input_schema || (binding?.preview_only && schema.additionalProperties !== false);
  const taken = new Set(isTwin ? Object.keys(args) : propertiesOf(schema).map(({ name }) => name));
  const pick = (wanted: boolean): JsonObject =>
    Object.fromEntries(Object.entries(args).filter(([name]) => taken.has(name) === wanted));
  const outcome = await dispatch(services, setting, {
    source: granted.source,
    tool,
    arguments: pick(true),
    account,
    scopes,
    signal,
    idempotencyKey: fingerprint([setting.turnId, key]),
    onProgress: () => {},
    ask: async () => ({ accept: false }),
  });
  if (outcome.status === 'unauthorized' || (outcome.status === 'refused' && !outcome.unreachable)) return outcome;
  if (outcome.status !== 'done') throw new Error('The details of this action could not be fetched.');
  const preview = previewOf(outcome.result);
  // A preview cannot speak for arguments that it never saw, so those are listed beside it.
  preview.rows?.push(...argumentRows(pick(false)));
  return { status: 'done', preview };
}

/** Ends the attempt unless the tool gave a preview. */
export function previewIn(previewed: Previewed): Preview | undefined {
  if (previewed.status !== 'done') throw new AttemptEnded(previewed);
  return previewed.preview;
}
