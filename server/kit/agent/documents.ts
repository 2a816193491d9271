import type { JsonSchema } from '../../../shared/json.js';
import { humanise } from '../../../shared/words.js';
import { mapSubschemas } from '../../platform/schemas/subschemas.js';
import type { Tool } from '../../tools/local/define-tool.js';

export interface AgentManifest {
  agent_id: string;
  /** Default: `1.0.0`. */
  version?: string;
  /** Default: made from the id. */
  display_name?: string;
  /** What the agent does. The supervisor picks agents by it, and the install card shows it. */
  description: string;
  /** Who runs the agent. */
  publisher?: string;
  categories?: string[];
  intents?: string[];
  /** Things that customers say when they want this agent. */
  example_utterances?: string[];
}

const PREVIEW_SCHEMA = {
  type: 'object',
  properties: {
    title: { type: 'string' },
    description: { type: 'string' },
    rows: {
      type: 'array',
      items: { type: 'object', properties: { label: { type: 'string' }, value: { type: 'string' } } },
    },
  },
};

/** Every URL in the two documents is relative, so they hold behind any proxy and under any path. */
export function manifestOf(manifest: AgentManifest): Required<Pick<AgentManifest, 'version' | 'display_name'>> {
  const { agent_id, version = '1.0.0', display_name = humanise(agent_id) } = manifest;
  const served = { ...manifest, version, display_name, openapi_url: 'openapi.json', connect: { type: 'user_jwt' } };
  return served;
}

export function openApiOf(manifest: AgentManifest, tools: Tool[]): object {
  const { version, display_name } = manifestOf(manifest);
  const paths: Record<string, object> = {};
  const schemas: Record<string, JsonSchema> = {};
  const component = (name: string, schema: JsonSchema): JsonSchema => {
    const $ref = `#/components/schemas/${name}`;
    schemas[name] = movedTo($ref, schema);
    return { $ref };
  };

  for (const tool of tools) {
    const input = component(`${tool.name}.input`, tool.input_schema ?? { type: 'object', properties: {} });
    const operation = (result: JsonSchema | undefined): object => ({
      requestBody: { required: true, content: { 'application/json': { schema: input } } },
      responses: {
        200: { description: 'The result.', content: { 'application/json': { schema: result } } },
        422: { description: 'Refused; nothing was changed.' },
      },
      'x-foyer-context': true,
      'x-foyer-require-sign-in': tool.require_sign_in,
    });
    paths[`/tools/${tool.name}`] = {
      post: {
        operationId: tool.name,
        description: tool.description,
        ...operation(tool.output_schema && component(`${tool.name}.output`, tool.output_schema)),
        'x-foyer-tool': true,
        'x-foyer-title': tool.title ?? humanise(tool.name),
        'x-foyer-risk': tool.risk ?? 'write',
        'x-foyer-confirmation': tool.confirmation,
        'x-foyer-idempotent': tool.idempotent,
        'x-foyer-intents': tool.intents,
        'x-foyer-output-hints': tool.output_hints,
        'x-foyer-inject-to-rag': tool.inject_to_rag,
        'x-foyer-rag-ttl': tool.rag_ttl,
        'x-foyer-preview': tool.preview && `${tool.name}__preview`,
      },
    };
    if (!tool.preview) continue;
    paths[`/tools/${tool.name}/preview`] = {
      post: {
        operationId: `${tool.name}__preview`,
        description: `Describes a call of ${tool.name} for its confirm card.`,
        ...operation(PREVIEW_SCHEMA),
        'x-foyer-risk': 'read',
        'x-foyer-preview-only': true,
      },
    };
  }

  return {
    openapi: '3.1.0',
    info: { title: display_name, version, description: manifest.description, 'x-foyer-agent-id': manifest.agent_id },
    servers: [{ url: '.' }],
    security: [{ foyer: [] }],
    paths,
    components: {
      schemas,
      securitySchemes: { foyer: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT', 'x-foyer-auth': 'user_jwt' } },
    },
  };
}

/** In an OpenAPI document, `#` is the document's root and no longer the schema's. */
function movedTo(root: string, schema: JsonSchema): JsonSchema {
  const { $id, $schema, ...moved } = mapSubschemas(schema, (subschema) => movedTo(root, subschema));
  if (typeof moved.$ref === 'string' && /^#(\/|$)/.test(moved.$ref)) moved.$ref = root + moved.$ref.slice(1);
  return moved;
}
