import type { AgentContract, AgentContractTool } from '../../../../shared/contract.js';
import { FoyerError } from '../../../../shared/errors.js';
import type { CallOutcome, Discovery } from '../adapter.js';

/**
 * Some servers list their tools only to someone who has signed in. Until then their contract holds this one tool,
 * which raises the connect card; the first connection then lists the real ones.
 */
export function withSignInTool({ contract, findings }: Discovery): Discovery {
  if (contract.tools.length > 0 || !findings.some(({ code }) => code === 'sign_in_to_list')) {
    return { contract, findings };
  }
  if (contract.auth.type === 'none') {
    const message = `${contract.display_name} asks for a sign-in, but its "auth" says that it needs none.`;
    throw new FoyerError('invalid_contract', message);
  }
  return { contract: withOnlySignIn(contract), findings };
}

export function withOnlySignIn(contract: AgentContract): AgentContract {
  const tool: AgentContractTool = {
    name: 'sign_in',
    title: `Sign in to ${contract.display_name}`,
    description: `Signs the customer in to ${contract.display_name}, which shows its tools only after that. Call this for any request that needs ${contract.display_name}.`,
    input_schema: { type: 'object', properties: {} },
    risk: 'read',
    confirmation: 'none',
    scopes: [],
    idempotent: true,
    binding: { sign_in_to_list: true },
  };
  return { ...contract, tools: [tool] };
}

/** Tells the reviewer whose list this is. The server has refused to list openly, whatever a second try made of it. */
export function listedToCustomer({ contract, findings }: Discovery): Discovery {
  const message =
    "These tools were listed to one customer's account. Approving shows them to every customer, so check that they hold nothing personal.";
  const others = findings.filter(({ code }) => code !== 'sign_in_to_call');
  return { contract, findings: [{ severity: 'warning', code: 'listed_to_customer', message }, ...others] };
}

export function isListedAfterSignIn({ contract, findings }: Discovery): boolean {
  const isOpen = findings.some(({ code }) => code === 'sign_in_to_call');
  return contract.auth.type === 'oauth2' && !isOpen && !awaitsSignIn(contract);
}

export function isSignInTool(tool: AgentContractTool): boolean {
  return tool.binding?.sign_in_to_list === true;
}

export function awaitsSignIn(contract: AgentContract): boolean {
  return contract.tools.some(isSignInTool);
}

export function signedInOutcome({ agent_id, display_name }: AgentContract): CallOutcome {
  const next = agent_id.includes(':')
    ? 'Its tools can now be used.'
    : 'Its tools can be used once the people who run this site have approved them.';
  return { status: 'done', result: `Signed in to ${display_name}. ${next}` };
}
