import type { ToolDecision } from '../../../../shared/admin/reviews.js';
import {
  type AgentContract,
  type AgentContractAuth,
  type AgentContractTool,
  type ApprovedContract,
  defaultConfirmation,
} from '../../../../shared/contract.js';
import { type Decisions, defined } from './decisions.js';
import {
  higherConfirmation,
  higherRisk,
  proposedSafeguards,
  type Safeguards,
  stricter,
  UNTRUSTED,
} from './safeguards.js';
import { isSignInTool } from './sign-in-tool.js';

/** A snapshot with the decisions applied, and only the chosen tools. */
export function effectiveContract(contract: AgentContract, decisions: Decisions): AgentContract {
  const floors = new Map(decisions.floors);
  const settings = new Map(decisions.tools);
  const decided = contract.tools.map((tool) => {
    if (isSignInTool(tool)) return { ...tool, ...settings.get(tool.name) };
    const floor = stricter(proposedSafeguards(tool), floors.get(tool.name));
    return decidedTool(tool, decisions.distrust ? distrusted(floor) : floor, settings.get(tool.name) ?? {});
  });

  const only = decisions.only && new Set(decisions.only);
  const without = new Set(decisions.without);
  const chosen = (contract.protocol === 'a2a_peer' ? levelled(decided) : decided).filter(
    (tool) => !without.has(tool.name) && (!only || only.has(tool.name) || isPreviewOnly(tool) || isSignInTool(tool)),
  );
  const { display_name, description, intents } = decisions;
  const tools = withSoundReferences(chosen);
  return {
    ...contract,
    ...defined({ display_name, description, intents }),
    auth: worded(contract.auth, tools, decisions),
    tools,
  };
}

/** The tools that a model may be offered. The rest only fill other tools' confirm cards. */
export function offeredTools(approved: Pick<ApprovedContract, 'contract'>): AgentContractTool[] {
  return approved.contract.tools.filter((tool) => !isPreviewOnly(tool));
}

/** Words for a scope that the contract does not use are left out, so that describing a scope never asks for it. */
function worded(auth: AgentContractAuth, tools: AgentContractTool[], decisions: Decisions): AgentContractAuth {
  if (auth.type !== 'oauth2') return auth;
  const { provider, scope_descriptions = {} } = decisions;
  const used = new Set([...Object.keys(auth.scopes), ...tools.flatMap((tool) => tool.scopes)]);
  const words = Object.entries(scope_descriptions).filter(([scope]) => used.has(scope));
  return { ...auth, ...defined({ provider }), scopes: { ...auth.scopes, ...Object.fromEntries(words) } };
}

function isPreviewOnly(tool: AgentContractTool): boolean {
  return Boolean(tool.binding?.preview_only);
}

function distrusted(floor: Safeguards): Safeguards {
  const confirmation = floor.risk === 'admin' ? 'type_to_confirm' : 'confirm';
  return { ...UNTRUSTED, confirmation, require_sign_in: floor.require_sign_in };
}

function decidedTool(tool: AgentContractTool, floor: Safeguards, decision: ToolDecision): AgentContractTool {
  const risk = decision.risk ?? floor.risk;
  const lowered = higherRisk(risk, floor.risk) !== risk;
  const usual = defaultConfirmation(risk);
  return {
    ...tool,
    // A read is repeatable by nature; that claim does not carry over once a reviewer says that it writes.
    idempotent: floor.idempotent && (floor.risk !== 'read' || risk === 'read'),
    ...(floor.require_sign_in && { require_sign_in: true }),
    confirmation: lowered ? usual : higherConfirmation(usual, floor.confirmation),
    ...decision,
    risk,
  };
}

/** A peer can be told anything through any of its skills, so each is as risky as the riskiest, chosen or not. */
function levelled(tools: AgentContractTool[]): AgentContractTool[] {
  const risk = tools.map((tool) => tool.risk).reduce(higherRisk, 'read');
  const confirmation = tools.map((tool) => tool.confirmation).reduce(higherConfirmation, 'none');
  return tools.map((tool) => ({ ...tool, risk, confirmation }));
}

/** A preview runs before anything is confirmed, so only an unconfirmed read may be one. */
function withSoundReferences(tools: AgentContractTool[]): AgentContractTool[] {
  const reads = new Set(tools.filter((t) => t.risk === 'read' && t.confirmation === 'none').map(({ name }) => name));
  const callable = new Set(tools.filter((tool) => !isPreviewOnly(tool)).map(({ name }) => name));
  const sound = tools.map(({ preview_tool, ...tool }): AgentContractTool => {
    const hints = tool.output_hints;
    const actions = hints?.actions?.filter((action) => action.tool === undefined || callable.has(action.tool));
    return {
      ...tool,
      ...(hints && actions && { output_hints: { ...hints, actions } }),
      ...(preview_tool !== undefined && reads.has(preview_tool) && { preview_tool }),
    };
  });
  const used = new Set(sound.map((tool) => tool.preview_tool));
  return sound.filter((tool) => !isPreviewOnly(tool) || used.has(tool.name));
}
