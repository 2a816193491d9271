import { z } from 'zod';
import { MAX_UPLOAD_BYTES } from '../limits.js';
import { handoffSchema } from './handoff.js';
import { outputHintsSchema } from './output-hints.js';
import { ruleSchema } from './rules.js';
import { signInSettings } from './sign-in-settings.js';

const name = z
  .string()
  .regex(/^[a-zA-Z][\w-]{0,63}$/, 'must start with a letter and hold only letters, digits, "_" and "-"');
const model = z.string().regex(/^[\w-]+\/.+$/, 'must be provider/model, such as "anthropic/claude-sonnet-5-6"');
const embeddingModel = z
  .string()
  .regex(
    /^(local|none|[\w-]+\/.+)$/,
    'must be "local", "none" or provider/model, such as "openai/text-embedding-3-small"',
  );
const count = z.int().min(1);
const seconds = z.number().positive();
const risk = z.enum(['read', 'write', 'side_effect', 'admin']);
const jsonObject = z.record(z.string(), z.json());

const llm = z.strictObject({
  model: model.optional(),
  fallback_model: model.optional(),
  temperature: z.number().min(0).max(2).optional(),
  max_tokens: count.optional(),
  effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
});

const rag = z.strictObject({
  namespace: z.string().optional(),
  enabled: z.boolean().optional(),
  k: count.max(50).optional(),
  max_context_chars: count.optional(),
  rag_ttl: seconds.optional(),
});

const toolSettings = {
  title: z.string().optional(),
  risk: risk.optional(),
  confirmation: z.enum(['none', 'confirm', 'type_to_confirm']).optional(),
  requires_approval: z.boolean().optional(),
  idempotent: z.boolean().optional(),
  output_hints: outputHintsSchema.optional(),
  inject_to_rag: z.boolean().optional(),
  rag_ttl: seconds.optional(),
};

const parameter = z.strictObject({
  type: z
    .enum(['string', 'str', 'integer', 'int', 'number', 'float', 'boolean', 'bool', 'array', 'list', 'object', 'dict'])
    .default('string'),
  description: z.string().optional(),
  /** Default: true, unless there is a `default`. */
  required: z.boolean().optional(),
  default: z.json().optional(),
  enum: z.array(z.json()).min(1).optional(),
});

const tool = z.strictObject({
  ...toolSettings,
  /** A registered tool. Default: the one with this entry's name. */
  handler: z.string().optional(),
  description: z.string().optional(),
  intents: z.array(z.string()).optional(),
  input_schema: jsonObject.optional(),
  /** A short way to write `input_schema`, which takes its place in a stored config. */
  parameters: z.record(z.string(), parameter).optional(),
  require_sign_in: z.boolean().optional(),
});

const pageTool = tool
  .pick({ title: true, description: true, intents: true, risk: true, confirmation: true, require_sign_in: true })
  .extend(tool.pick({ input_schema: true, parameters: true, output_hints: true }).shape)
  /** For `open_page`: addresses, by what customers call them. */
  .extend({ pages: z.record(z.string().min(1), z.string().max(2000)).optional() });

const mcpServer = z.strictObject({
  name,
  url: z.url({ protocol: /^https?$/ }),
  tools: z
    .union([z.literal('*'), z.array(z.union([z.string(), z.strictObject({ name: z.string(), ...toolSettings })]))])
    .default('*'),
  auth: z
    .strictObject({ mode: z.enum(['none', 'oauth', 'passthrough']).default('none'), ...signInSettings })
    .refine(({ mode, ...settings }) => mode === 'oauth' || Object.keys(settings).length === 0, {
      error: 'has sign-in settings, which need "mode: oauth"',
    })
    .prefault({}),
  trust_annotations: z.boolean().default(false),
  tool_call_strategy: z.string().default('all'),
});

const agentStep = z.strictObject({ agent: z.string(), instruction: z.string().default('') });
const toolStep = z.strictObject({
  tool: z.string().optional(),
  source: z.string().optional(),
  arguments: jsonObject.default({}),
});
const skillHeading = { description: z.string().default(''), intents: z.array(z.string()).default([]) };

export const PII_ENTITIES = ['email', 'phone', 'credit_card', 'ssn', 'iban', 'ip_address'] as const;

/** The `config` of each guardrail that Foyer has. Any other `type` must be registered. */
export const BUILT_IN_GUARDRAILS = {
  max_length: z.strictObject({ max_characters: count }),
  pii_detection: z.strictObject({ entities: z.array(z.enum(PII_ENTITIES)).min(1).optional() }),
};

const guardrail = z.strictObject({
  type: z.string(),
  fail_action: z.enum(['block', 'redact', 'warn']).default('block'),
  config: jsonObject.default({}),
});
const guardrails = z.strictObject({ input: z.array(guardrail).default([]), output: z.array(guardrail).default([]) });

const agent = z.strictObject({
  title: z.string().optional(),
  description: z.string().min(1),
  prompt: z.string().default(''),
  intents: z.array(z.string()).default([]),
  class: z.string().optional(),
  llm: llm.default({}),
  /** Registered tools by name, and contracts' tools as `agent_id.tool` or `agent_id.*`. */
  tools: z.array(z.string()).default([]),
  mcp_servers: z.array(mcpServer).default([]),
  skills: z
    .record(name, z.strictObject({ ...skillHeading, steps: z.array(z.union([agentStep, toolStep])).min(1) }))
    .default({}),
  rag: rag.default({}),
  mini_agent: z
    .strictObject({
      enabled: z.boolean().default(false),
      max_count: count.min(2).max(8).default(3),
      timeout_seconds: seconds.default(300),
    })
    .prefault({}),
  require_sign_in: z.boolean().default(false),
  guardrails: guardrails.prefault({}),
  max_rounds: count.max(100).default(25),
});

const supervisor = z.strictObject({
  assistant_name: z.string().min(1).default('AI assistant'),
  routing_model: model.optional(),
  /** The attributes of the customer's token that models are told. The others reach only tools and skills. */
  user_attributes: z.array(z.string().min(1)).default([]),
  /** Contracts that stay agents of their own although an agent lists their tools. */
  contract_agents: z.array(z.string().min(1)).default([]),
  history_max_turns: z.int().min(0).max(200).default(20),
  history_max_chars: count.default(4000),
  history_summary_enabled: z.boolean().default(true),
  history_summary_model: model.optional(),
  history_summary_recent_turns: count.max(200).default(10),
  skip_synthesis_when_single_agent: z.boolean().default(true),
  speculation: z.boolean().default(true),
  routing_system_prompt: z.string().optional(),
  synthesis_system_prompt: z.string().optional(),
  sequential_advance_prompt: z.string().optional(),
  history_summary_prompt: z.string().optional(),
});

const widgetPage = z.strictObject({
  url: z
    .string()
    .trim()
    .max(500)
    .regex(/^(\/|\*|https?:\/\/)/i, 'must start with "/" or "https://", such as /pricing or /products/*')
    .refine((url) => url.split(/\*+/).length <= 4, 'may have at most three "*"'),
  greeting: z.string().optional(),
  starters: z.array(z.string()).optional(),
  prompt: z.string().trim().min(1).max(140).optional(),
  prompt_after_seconds: z.number().min(0).max(3600).default(5),
});

const widget = z.strictObject({
  name: z.string().optional(),
  avatar: z.string().optional(),
  greeting: z.string().optional(),
  starters: z.array(z.string()).default([]),
  accent: z.string().optional(),
  side: z.enum(['left', 'right']).default('right'),
  color_scheme: z.enum(['auto', 'light', 'dark']).default('auto'),
  locale: z.string().optional(),
  strings: z.record(z.string(), z.record(z.string(), z.string())).default({}),
  image_hosts: z.array(z.string()).default([]),
  pages: z.array(widgetPage).max(50).optional(),
});

const limits = z.strictObject({
  max_message_chars: count.max(30_000).default(4000),
  card_ttl_seconds: seconds.default(24 * 60 * 60),
  /** Default: `card_ttl_seconds`. */
  approval_ttl_seconds: seconds.optional(),
  tool_timeout_seconds: seconds.default(60),
  max_model_calls_per_turn: count.default(60),
  messages_per_minute_per_user: count.default(60),
  messages_per_minute_per_address: count.default(300),
  /** For the whole tenant. */
  messages_per_minute: count.default(3000),
  max_concurrent_turns: count.default(500),
  tokens_per_day: count.default(20_000_000),
  /** Models of your own that cost nothing, and so may answer past `tokens_per_day`. */
  free_models: z.array(model).default([]),
  token_warning_fraction: z.number().min(0).max(1).default(0.8),
});

export const tenantConfigSchema = z.strictObject({
  /** The tenant whose config, approved contracts, knowledge and grants this one inherits. */
  extends: z.string().optional(),
  origins: z.array(z.string()).default([]),
  require_sign_in: z.boolean().default(false),
  defaults: z
    .strictObject({
      llm: llm.default({}),
      rag: rag.extend({ embedding_model: embeddingModel.default('local') }).prefault({}),
    })
    .prefault({}),
  providers: z
    .record(
      name,
      z.strictObject({
        api_key: z.string().optional(),
        base_url: z.url({ protocol: /^https?$/ }).optional(),
        /** For an Anthropic key that spans workspaces. It is sent only with this `api_key`. */
        workspace_id: z.string().optional(),
        /** How long the provider may stay silent. Default: 90, and 330 for Ollama. */
        stall_seconds: seconds.max(600).optional(),
        /** The context that Ollama loads a model with. Default: 16,384. */
        context_tokens: count.optional(),
      }),
    )
    .default({}),
  supervisor: supervisor.prefault({}),
  agents: z.record(name, agent).default({}),
  skills: z.record(name, z.strictObject({ ...skillHeading, steps: z.array(agentStep).min(1) })).default({}),
  tools: z.record(z.string(), tool).default({}),
  page_tools: z.record(name, pageTool).optional(),
  rules: z.array(ruleSchema).max(500).default([]),
  widget: widget.prefault({}),
  attachments: z
    .strictObject({
      enabled: z.boolean().default(false),
      max_bytes: count.max(MAX_UPLOAD_BYTES).default(MAX_UPLOAD_BYTES),
    })
    .prefault({}),
  limits: limits.prefault({}),
  guardrails: guardrails.prefault({}),
  handoff: handoffSchema.prefault({}),
  retention_days: z.number().positive().optional(),
});

/** A tenant's config as it is written. */
export type TenantConfigInput = z.input<typeof tenantConfigSchema>;
/** A tenant's config with every default filled in. */
export type TenantConfig = z.output<typeof tenantConfigSchema>;
export type AgentConfig = z.output<typeof agent>;
export type LlmConfig = z.output<typeof llm>;
export type McpServerConfig = z.output<typeof mcpServer>;
export type PageToolConfig = z.output<typeof pageTool>;
export type GuardrailConfig = z.output<typeof guardrail>;
export type ParameterConfig = z.output<typeof parameter>;
