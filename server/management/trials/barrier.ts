import type { StandIn, StandIns } from '../../../shared/admin/trials.js';
import type { AgentContract, AgentContractTool } from '../../../shared/contract.js';
import { unmarked } from '../../../shared/long-numbers.js';
import { argumentRows } from '../../assistant/gateway/card-contents.js';
import type { CallOutcome, ProtocolAdapter, ToolCall } from '../../tools/contracts/adapter.js';
import { toolKey } from './draft-tools.js';
import { missingStandIn, NOT_AVAILABLE, NOT_SENT, outcomeOf, standInFor } from './stand-ins.js';
import { needsCustomersCredential } from './trial-connections.js';
import type { Setup, TrialRecords } from './trial-records.js';

type Adapter = Pick<ProtocolAdapter, 'call'>;

/** All that a trial's gateway is given in place of an adapter. Only a read gets through to the real one. */
export function barrier(real: Adapter, setup: Setup, records: Pick<TrialRecords, 'progress' | 'note'>): Adapter {
  const call = async (request: ToolCall): Promise<CallOutcome> => {
    const { contract, tool } = request;
    const standIn = standInOf((await records.progress(setup.id)).standIns, request);
    if (standIn || tool.risk !== 'read') return outcomeOf(standIn ?? NOT_SENT);
    const obstacle = obstacleTo(request, setup);
    // A protocol's session may hold what its customer did, so a trial has its own.
    if (!obstacle) return real.call({ ...request, sessionKey: JSON.stringify([setup.id, request.sessionKey]) });
    if (tool.binding?.preview_only) return outcomeOf(plainPreview(request));
    const name = contract.locator.type === 'local' ? tool.name : fullName(contract, tool);
    await records.note(setup.id, 'notices', missingStandIn(name, obstacle));
    return outcomeOf(NOT_AVAILABLE);
  };
  return { call };
}

function obstacleTo({ contract, tool }: ToolCall, setup: Setup): string | undefined {
  if (setup.doubtedReads.includes(toolKey(contract, tool))) return 'only this draft says that it is a read';
  return needsCustomersCredential(contract, setup) ? "a trial has no customer's credential" : undefined;
}

/** A tool's stand-in also stands for its preview, which would know nothing of a made-up order. */
function standInOf(standIns: StandIns, request: ToolCall): StandIn | undefined {
  const { contract, tool } = request;
  const args = unmarked(request.arguments).value;
  const find = (of: AgentContractTool): StandIn | undefined =>
    standInFor(standIns, [fullName(contract, of), of.name], args);
  if (!tool.binding?.preview_only) return find(tool);
  const [action] = contract.tools.flatMap((one) => (one.preview_tool === tool.name && find(one)) || []);
  return action && (action.preview === undefined ? plainPreview(request) : { result: action.preview });
}

function plainPreview({ arguments: marked }: ToolCall): StandIn {
  return { result: { rows: argumentRows(unmarked(marked).value) } };
}

/** An entry of `mcp_servers` has the id `agent:server`. */
function fullName({ agent_id }: AgentContract, { name }: AgentContractTool): string {
  return `${agent_id.slice(agent_id.indexOf(':') + 1)}.${name}`;
}
