import type { Risk } from '../../../../shared/cards.js';
import { type AgentContractTool, type Confirmation, defaultConfirmation } from '../../../../shared/contract.js';

const RISKS: Risk[] = ['read', 'write', 'side_effect', 'admin'];
const CONFIRMATIONS: Confirmation[] = ['none', 'confirm', 'type_to_confirm'];

/** The settings of a tool that protect the customer. An agent may tighten its own; only a reviewer loosens them. */
export interface Safeguards {
  risk: Risk;
  confirmation: Confirmation;
  idempotent: boolean;
  require_sign_in: boolean;
}

export const SAFEGUARDS = ['risk', 'confirmation', 'idempotent', 'require_sign_in'] as const;

/** For the tools of a server whose own claims nobody has reviewed. */
export const UNTRUSTED: Safeguards = {
  risk: 'write',
  confirmation: 'confirm',
  idempotent: false,
  require_sign_in: false,
};

/** What a tool asks for, but never less confirmation than its own risk calls for. */
export function proposedSafeguards(tool: AgentContractTool): Safeguards {
  return {
    risk: tool.risk,
    confirmation: higherConfirmation(tool.confirmation, defaultConfirmation(tool.risk)),
    idempotent: tool.idempotent,
    require_sign_in: tool.require_sign_in ?? false,
  };
}

export function stricter(one: Safeguards, other: Safeguards = one): Safeguards {
  return {
    risk: higherRisk(one.risk, other.risk),
    confirmation: higherConfirmation(one.confirmation, other.confirmation),
    idempotent: one.idempotent && other.idempotent,
    require_sign_in: one.require_sign_in || other.require_sign_in,
  };
}

export function higherRisk(one: Risk, other: Risk): Risk {
  return RISKS.indexOf(one) >= RISKS.indexOf(other) ? one : other;
}

export function higherConfirmation(one: Confirmation, other: Confirmation): Confirmation {
  return CONFIRMATIONS.indexOf(one) >= CONFIRMATIONS.indexOf(other) ? one : other;
}
