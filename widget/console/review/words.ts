import type { AgentContract, AgentContractTool, ContractSummary } from 'foyer-chat/admin';
import type { TemplateResult } from 'lit';
import { humanise } from '../../../shared/words.js';
import { badge, type Tone } from '../ui/pieces.js';

export const RISKS: Record<AgentContractTool['risk'], { label: string; tone: Tone }> = {
  read: { label: 'Read', tone: 'good' },
  write: { label: 'Write', tone: 'warn' },
  side_effect: { label: 'Side effect', tone: 'special' },
  admin: { label: 'Admin', tone: 'bad' },
};

export const INSTALLS = [
  ['required', 'Each customer adds it first'],
  ['automatic', 'On for every customer'],
] as const;

export const CAUSES: Record<ContractSummary['cause'], string> = {
  submitted: 'Submitted',
  drift: 'The agent changed',
  config: 'From the config',
};

const STATUS_TONES: Record<ContractSummary['status'], Tone> = {
  pending: 'warn',
  approved: 'good',
  rejected: 'bad',
  revoked: 'bad',
  superseded: 'plain',
};

export function statusBadge({ status }: ContractSummary): TemplateResult {
  return badge(STATUS_TONES[status], humanise(status));
}

export function riskBadge(risk: AgentContractTool['risk'], text = RISKS[risk].label): TemplateResult {
  return badge(RISKS[risk].tone, text);
}

export function describeAuth(auth: AgentContract['auth']): string {
  switch (auth.type) {
    case 'none':
      return 'None';
    case 'api_key':
      return auth.owner === 'tenant' ? 'One API key for the tenant' : 'Each customer’s own API key';
    case 'oauth2':
      return `OAuth at ${auth.authorization_url}`;
    case 'user_jwt':
      return 'A token from Foyer that names the customer';
    case 'token_exchange':
      return `Token exchange at ${auth.token_url}`;
  }
}
