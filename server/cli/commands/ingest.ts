import { members, valueAt } from '../../tenants/check/findings.js';
import { type Input, UsageError } from '../command.js';
import { readEnvironment } from '../environment.js';
import { readSource } from '../files/source.js';
import { ingestAll, ingestInto, printSummary } from '../ingestion.js';
import { adminOf } from '../remote.js';

export async function ingestCommand(input: Input): Promise<number> {
  const environment = await readEnvironment(input.get('config'), input);
  const { tenant } = environment;
  const admin = input.has('url') || process.env.FOYER_URL ? adminOf(environment, input) : undefined;
  const searched = admin
    ? namespacesIn((await admin.tenants.get(tenant)).config)
    : await searchedNamespaces(input.get('config'));
  if (!input.has('namespace') && searched && searched.length > 1) {
    throw new UsageError(`The agents search several namespaces. Choose one with --namespace: ${searched.join(', ')}.`);
  }
  const namespace = input.get('namespace') ?? searched?.[0] ?? 'help';
  const job = { sources: input.operands, namespace, baseUrl: input.get('base-url') };
  const summary = await (admin ? ingestInto(admin.tenant(tenant).knowledge, job) : ingestAll(environment, job));

  if (input.has('json')) console.log(JSON.stringify({ tenant, namespace, ...summary }, null, 2));
  else printSummary(summary, tenant, namespace);
  if (searched && !searched.includes(namespace)) {
    console.error(`No agent searches this namespace yet. Give one "rag: { namespace: ${namespace} }".`);
  }
  return summary.failed.length > 0 ? 1 : 0;
}

/** Undefined where there is no config to read, as when the tenant is set up through the SDK. */
async function searchedNamespaces(path: string | undefined): Promise<string[] | undefined> {
  const source = await readSource(path, process.env).catch((error) => {
    if (path !== undefined) throw error;
  });
  return source?.complete ? namespacesIn(source.document) : undefined;
}

function namespacesIn(config: { agents?: unknown }): string[] {
  const fallback = valueAt(config, ['defaults', 'rag', 'namespace']);
  const named = members(config.agents).map(([, agent]) => valueAt(agent, ['rag', 'namespace']) ?? fallback);
  return [...new Set(named.filter((name) => name !== undefined && name !== null).map(String))];
}
