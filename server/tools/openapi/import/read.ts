import {
  type AgentContract,
  type AgentContractAuth,
  CONTRACT_VERSION,
  type Finding,
} from '../../../../shared/contract.js';
import { humanise } from '../../../../shared/words.js';
import type { Discovery } from '../../contracts/adapter.js';
import { conformanceFindings } from './conformance.js';
import { ApiDocument, fieldsOf, listOf, textOf, textsOf } from './document.js';
import { chooseOperations } from './extensions.js';
import { type Manifest, parseManifest } from './manifest.js';
import { agentIdFrom } from './names.js';
import { operationsOf } from './operations.js';
import { identify, notAnApi, parseDocument } from './parse.js';
import { type OpenIdScheme, Security } from './security.js';
import { basePathOf, locate } from './servers.js';
import { leftOut, ToolBuilder } from './tools.js';

export interface Source {
  content: string | Uint8Array;
  contentType?: string;
  /** How messages name it. */
  label: string;
  /** Where it was read from, after redirects. */
  url?: string;
  /** The manifest that led here. */
  manifest?: Manifest;
  agentId?: string;
  baseUrl?: string;
  auth?: AgentContractAuth;
}

export type Reading = { manifest: Manifest } | (Discovery & { openId?: OpenIdScheme });

/** Reads a manifest, or turns an OpenAPI document into a contract. It does no I/O, and may compute for seconds. */
export async function read(source: Source): Promise<Reading> {
  const root = parseDocument(source.content, source.label, source.contentType);
  if (root.openapi !== undefined || root.swagger !== undefined) {
    const document = new ApiDocument(root, source.label);
    const discovery = contractOf(document, source);
    return { ...discovery, findings: [...discovery.findings, ...(await conformanceFindings(document))] };
  }
  if (root.agent_id === undefined && root.openapi_url === undefined) throw notAnApi(source.label, identify(root));
  return { manifest: parseManifest(root, source.label) };
}

export function contractOf(document: ApiDocument, source: Source): Discovery & { openId?: OpenIdScheme } {
  const { manifest, url } = source;
  const findings: Finding[] = [];
  const chosen = chooseOperations(operationsOf(document, (where, error) => findings.push(leftOut(where, error))));
  const operations = [...chosen.keys()];
  const baseUrl = source.baseUrl ?? manifest?.base_url;
  const locator = locate(document, operations, { url, baseUrl });
  const security = new Security(document, operations, locator, source.auth ?? manifest?.connect);
  const builder = new ToolBuilder(document, security, (operation) =>
    baseUrl ? undefined : basePathOf(operation, locator, url),
  );
  const tools = builder.build(chosen);

  findings.push(...security.findings, ...builder.findings);
  if (tools.length === 0) {
    findings.push({
      severity: 'warning',
      code: 'no_tools',
      message: 'The document has no operation that Foyer can call.',
    });
  }
  if (url && !baseUrl && new URL(url).origin !== locator.origin) {
    const message = `The document came from ${new URL(url).origin}, but calls and credentials go to ${locator.origin}.`;
    findings.push({ severity: 'warning', code: 'other_origin', message });
  }
  const contract: AgentContract = {
    contract_version: CONTRACT_VERSION,
    protocol: 'sdk_api',
    ...identityOf(document, source, locator),
    auth: security.auth,
    locator: { type: 'http', url: locator.href.replace(/\/+$/, '') },
    tool_discovery: { type: manifest ? 'manifest' : 'openapi' },
    capabilities: { progress: false, input_requests: false },
    tools,
  };
  return { contract, findings, openId: security.openId };
}

type Identity = Pick<
  AgentContract,
  'agent_id' | 'version' | 'display_name' | 'description' | 'publisher' | 'categories' | 'intents'
>;

function identityOf({ root }: ApiDocument, { agentId, manifest }: Source, locator: URL): Identity {
  const info = fieldsOf(root.info);
  const title = manifest?.display_name ?? textOf(info.title, 100);
  const agent_id =
    agentId ?? manifest?.agent_id ?? textOf(info['x-foyer-agent-id']) ?? agentIdFrom(title ?? locator.hostname);
  const display_name = title ?? humanise(agent_id);
  const tags = listOf(root.tags).flatMap((tag) => textOf(fieldsOf(tag).name, 60) ?? []);
  const intents = [manifest?.intents, manifest?.example_utterances, info['x-foyer-intents']].flatMap(textsOf);
  return {
    agent_id,
    version: manifest?.version ?? textOf(info.version, 60) ?? '0',
    display_name,
    description:
      textOf(manifest?.description ?? manifest?.one_liner ?? info.summary ?? info.description, 1000) ?? display_name,
    publisher: manifest?.publisher ?? textOf(fieldsOf(info.contact).name, 100),
    categories: manifest?.categories ?? tags.slice(0, 20),
    intents: [...new Set(intents)],
  };
}
