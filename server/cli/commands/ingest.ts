import { members, valueAt } from '../../tenants/check/findings.js';
import { type Input, UsageError } from '../command.js';
import { readEnvironment } from '../environment.js';
import { readSource } from '../files/source.js';
import { ingestAll, printSummary } from '../ingestion.js';

export async function ingestCommand(input: Input): Promise<number> {
  const environment = await readEnvironment(input.get('config'), input);
  const searched = await searchedNamespaces(input.get('config'));
  if (!input.has('namespace') && searched && searched.length > 1) {
    throw new UsageError(`The agents search several namespaces. Choose one with --namespace: ${searched.join(', ')}.`);
  }
  const namespace = input.get('namespace') ?? searched?.[0] ?? 'help';
  const summary = await ingestAll(environment, { sources: input.operands, namespace, baseUrl: input.get('base-url') });

  if (input.has('json')) console.log(JSON.stringify({ tenant: environment.tenant, namespace, ...summary }, null, 2));
  else printSummary(summary, environment.tenant, namespace);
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
  if (!source?.complete) return undefined;
  const fallback = valueAt(source.document, ['defaults', 'rag', 'namespace']);
  const named = members(source.document.agents).map(([, agent]) => valueAt(agent, ['rag', 'namespace']) ?? fallback);
  return [...new Set(named.filter((name) => name !== undefined && name !== null).map(String))];
}
