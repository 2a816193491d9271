import { stringify } from 'yaml';
import type { ContractSummary, ContractVersion, TenantContracts } from '../../../shared/admin/contracts.js';
import { approveSchema, submitSchema } from '../../../shared/admin/reviews.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import type { Input } from '../command.js';
import { readEnvironment } from '../environment.js';
import { adminOf, type Outcome, runAction, table } from '../remote.js';

const PAGE = 1000;

export async function contracts(input: Input): Promise<number> {
  const environment = await readEnvironment(undefined, input);
  const api = adminOf(environment, input).tenant(environment.tenant).contracts;
  const signature = { by: 'command line', note: input.get('note') };
  return runAction(input, {
    list: async () => {
      const answer = await everyVersion(api);
      const rows = answer.map((each) => [
        each.id,
        each.agent_id,
        each.status,
        each.protocol,
        each.tool_count,
        each.inherited_from ?? '',
      ]);
      const heading = ['ID', 'AGENT', 'STATUS', 'PROTOCOL', 'TOOLS', 'FROM'];
      return {
        answer,
        lines: rows.length > 0 ? table([heading, ...rows]) : [`Tenant "${environment.tenant}" has no contracts.`],
      };
    },
    'submit PROTOCOL URL': async (protocol, url) => {
      const request = { ...signature, protocol, url, agent_id: input.get('agent-id') };
      return described(await api.submit(parseInput('contracts.submit', submitSchema, request)));
    },
    'show ID': async (id) => described(await api.get(id)),
    'diff ID': async (id) => {
      const answer = await api.diff(id);
      return {
        answer,
        lines: answer.changes.length > 0 ? stringify(answer.changes).trimEnd().split('\n') : ['Nothing differs.'],
      };
    },
    'approve ID': async (id) => {
      const options = parseInput('contracts.approve', approveSchema, {
        ...signature,
        install: input.get('install'),
      });
      return decided(await api.approve(id, options));
    },
    'reject ID': async (id) => decided(await api.reject(id, signature)),
    'revoke ID': async (id) => decided(await api.revoke(id, signature)),
    'rollback ID': async (id) => decided(await api.rollback(id, signature)),
    'refresh ID': async (id) => {
      const answer = await api.refresh(id);
      return answer.changed ? described(answer) : { answer, lines: [`"${answer.agent_id}" has not changed.`] };
    },
  });
}

async function everyVersion(api: TenantContracts): Promise<ContractSummary[]> {
  const all: ContractSummary[] = [];
  for (;;) {
    const page = await api.list({ after: all.at(-1)?.id, limit: PAGE });
    all.push(...page);
    if (page.length < PAGE) return all;
  }
}

function decided(answer: ContractVersion): Outcome {
  return { answer, lines: [`${answer.id} of "${answer.agent_id}" is ${answer.status}.`] };
}

function described(answer: ContractVersion): Outcome {
  const tools = answer.effective.tools.map(({ name, risk, confirmation, scopes }) => [
    name,
    risk,
    confirmation,
    scopes.join(' '),
  ]);
  const findings = answer.findings.map(
    ({ severity, tool, message }) => `${severity}: ${tool ? `${tool}: ` : ''}${message}`,
  );
  const listing = table([['TOOL', 'RISK', 'CONFIRMATION', 'SCOPES'], ...tools]);
  return {
    answer,
    lines: [...decided(answer).lines, '', ...listing, ...(findings.length > 0 ? ['', ...findings] : [])],
  };
}
