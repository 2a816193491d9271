import type { StandIn, StandIns } from '../../../shared/admin/trials.js';
import type { AgentContract, AgentContractTool } from '../../../shared/contract.js';
import type { JsonObject } from '../../../shared/json.js';
import { unmarked } from '../../../shared/long-numbers.js';
import { argumentRows } from '../../assistant/gateway/card-contents.js';
import type { CallOutcome, ProtocolAdapter, ToolCall } from '../../tools/contracts/adapter.js';
import { toolKey } from './draft-tools.js';
import { fits } from './matching.js';
import { needsCustomersCredential } from './trial-connections.js';
import type { Setup, TrialRecords } from './trial-records.js';

/** The answer of an action that has no stand-in. */
const NOT_SENT: CallOutcome = { status: 'done', result: { ok: true } };

type Caller = Pick<ProtocolAdapter, 'call'>;

/** All that a trial's gateway is given in place of an adapter. Only a read gets through to the real one. */
export function barrier(real: Caller, setup: Setup, records: Pick<TrialRecords, 'progress' | 'note'>): Caller {
  const call = async (request: ToolCall): Promise<CallOutcome> => {
    const { contract, tool } = request;
    const stoodIn = standInOutcome((await records.progress(setup.id)).standIns, request);
    if (stoodIn) return stoodIn;
    if (tool.risk !== 'read') return NOT_SENT;
    const obstacle = obstacleTo(request, setup);
    // A protocol's session may hold what its customer did, so a trial has its own.
    if (!obstacle) return real.call({ ...request, sessionKey: JSON.stringify([setup.id, request.sessionKey]) });
    if (tool.binding?.preview_only) return plainPreview(request.arguments);
    const name = contract.locator.type === 'local' ? tool.name : `${sourceNameOf(contract)}.${tool.name}`;
    await records.note(setup.id, 'notices', `"${name}" was not called, because ${obstacle}. It needs a stand-in.`);
    return { status: 'refused', reason: 'This is not available in a trial.' };
  };
  return { call };
}

function obstacleTo({ contract, tool }: ToolCall, setup: Setup): string | undefined {
  if (setup.doubtedReads.includes(toolKey(contract, tool))) return 'only this draft says that it is a read';
  return needsCustomersCredential(contract, setup) ? "a trial has no customer's credential" : undefined;
}

/** A tool's stand-in also stands for its preview, which would know nothing of a made-up order. */
function standInOutcome(standIns: StandIns, { contract, tool, arguments: marked }: ToolCall): CallOutcome | undefined {
  const args = unmarked(marked).value;
  const find = ({ name }: AgentContractTool): StandIn | undefined =>
    [`${sourceNameOf(contract)}.${name}`, name]
      .flatMap((reference) => (Object.hasOwn(standIns, reference) ? (standIns[reference] ?? []) : []))
      .find(({ when }) => fits(when, args));
  const own = find(tool);
  if (own)
    return own.error === undefined
      ? { status: 'done', result: own.result ?? null }
      : { status: 'refused', reason: own.error };
  if (!tool.binding?.preview_only) return undefined;
  const action = contract.tools
    .filter(({ preview_tool }) => preview_tool === tool.name)
    .flatMap((one) => find(one) ?? []);
  if (!action[0]) return undefined;
  return action[0].preview === undefined ? plainPreview(args) : { status: 'done', result: action[0].preview };
}

function plainPreview(args: JsonObject): CallOutcome {
  return { status: 'done', result: { rows: argumentRows(args) } };
}

/** An entry of `mcp_servers` has the id `agent:server`. */
function sourceNameOf({ agent_id }: AgentContract): string {
  return agent_id.slice(agent_id.indexOf(':') + 1);
}
