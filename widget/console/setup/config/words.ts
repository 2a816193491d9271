import { humanise } from '../../../../shared/words.js';
import type { Path } from './paths.js';

export interface Words {
  label: string;
  hint?: string;
  placeholder?: string;
  /** Makes it a text area. */
  rows?: number;
  /** How many of the stored units make one that is shown. */
  per?: number;
  /** By value. */
  choices?: Record<string, string>;
  /** What one entry of a list or a map is called. */
  entry?: string;
  /** What the text of a map's entry is called. */
  value?: string;
}

const RISKS = {
  read: 'Only looks something up',
  write: 'Changes something',
  side_effect: 'Has an effect outside, such as sending mail',
  admin: 'Is hard to undo',
};

/** By the end of a key's path, the longest first. `*` is any one name. A key that is not here is named after itself. */
const WORDS: Record<string, Words> = {
  'agents.*.title': { label: 'Name', hint: 'Customers see it while this agent answers.' },
  'agents.*.description': {
    label: 'What it helps with',
    rows: 2,
    hint: 'Foyer reads this to decide which agent gets a message.',
  },
  'agents.*.prompt': {
    label: 'Instructions',
    rows: 6,
    placeholder: 'Be brief and friendly. Never promise a delivery date.',
    hint: 'Its tone, and what to do or avoid. Only a language model reads them. What must always hold belongs in a rule.',
  },
  intents: {
    label: 'Example messages',
    placeholder: 'Where is my order?',
    hint: 'Things that customers say when they want this, one to a line.',
  },
  require_sign_in: { label: 'Only for customers who are signed in' },
  max_rounds: { label: 'Most steps for one answer' },
  'rag.k': { label: 'Passages for one answer', placeholder: '5' },
  'rag.max_context_chars': { label: 'Most characters in those passages', placeholder: '6000' },
  'rag.embedding_model': {
    label: 'Model for search by meaning',
    hint: '“local” runs on the server and needs no key. “none” searches by keywords alone.',
  },
  mini_agent: { label: 'Large requests' },
  'mini_agent.enabled': { label: 'Split a large request into parts that run at once' },
  'mini_agent.max_count': { label: 'Most parts' },
  'mini_agent.timeout_seconds': { label: 'Seconds for each part' },
  skills: { label: 'Skills' },
  mcp_servers: { label: 'MCP servers' },

  'llm.model': {
    label: 'Model',
    placeholder: 'The assistant’s own',
    hint: 'As provider/model, such as anthropic/claude-haiku-5-5.',
  },
  'llm.fallback_model': {
    label: 'Backup model',
    placeholder: 'None',
    hint: 'It answers when the model fails. Write provider/model.',
  },
  'llm.temperature': { label: 'Variety of wording', hint: 'The temperature, from 0 to 2. Some models ignore it.' },
  'llm.max_tokens': { label: 'Longest reply, in tokens', hint: 'A token is about four characters.' },
  'llm.effort': {
    label: 'How hard it thinks',
    hint: 'More is slower, and costs more.',
    choices: { xhigh: 'Very high', max: 'The most' },
  },
  routing_model: {
    label: 'Model that picks the agent',
    placeholder: 'The assistant’s own',
    hint: 'A small job, so a faster model can do it.',
  },
  providers: { label: 'Other providers and keys', entry: 'provider' },
  api_key: { label: 'API key', hint: 'It is stored encrypted, and never shown again.' },
  base_url: { label: 'Address of its API', placeholder: 'https://…/v1' },
  workspace_id: { label: 'Workspace id', hint: 'Only for an Anthropic key that spans workspaces.' },
  stall_seconds: { label: 'Seconds that it may stay silent', placeholder: '90' },
  context_tokens: { label: 'Context size, in tokens', hint: 'Only for Ollama.' },

  'limits.max_message_chars': { label: 'Longest message, in characters' },
  'limits.messages_per_minute_per_user': { label: 'Messages a minute per customer' },
  'limits.messages_per_minute_per_address': { label: 'Messages a minute per network' },
  'limits.messages_per_minute': { label: 'Messages a minute in all' },
  'limits.max_concurrent_turns': { label: 'Answers being written at once' },
  'limits.tokens_per_day': {
    label: 'Daily cap, in tokens',
    hint: 'Past it, only a free model answers until midnight UTC. A token is about four characters.',
  },
  'limits.token_warning_fraction': { label: 'Warn at this percentage of the cap', per: 0.01 },
  'limits.max_model_calls_per_turn': { label: 'Most model calls for one answer' },
  'limits.free_models': {
    label: 'Models that cost nothing',
    hint: 'They may answer past the cap. One provider/model to a line.',
  },
  'limits.card_ttl_seconds': { label: 'Hours for a customer to confirm', per: 3600 },
  'limits.approval_ttl_seconds': { label: 'Hours for staff to approve', per: 3600, placeholder: 'The same' },
  'limits.tool_timeout_seconds': { label: 'Seconds for a tool to answer' },

  fail_action: {
    label: 'If it is found',
    choices: { block: 'Stop the message', redact: 'Remove that part', warn: 'Let it through, and log it' },
  },
  max_characters: { label: 'Most characters' },
  'rules.*.name': { label: 'Name', hint: 'Staff see it in the timeline and in Approvals.' },
  'rules.*.message': { label: 'What the customer is told', rows: 2 },
  'rules.*.otherwise': { label: 'Otherwise', choices: { deny: 'Refuse it', approve: 'Ask staff to approve it' } },
  'rules.*.mode': { label: 'Mode', choices: { enforce: 'Enforce it', observe: 'Only record what it would do' } },
  'rules.*.when': { label: 'Applies only when', placeholder: 'Always', hint: 'An expression in CEL.' },
  'rules.*.require': {
    label: 'Must be true',
    rows: 2,
    placeholder: 'args.amount <= 200',
    hint: 'An expression in CEL, over args, user, now, calls, actions and the lookups.',
  },
  'rules.*.facts': { label: 'Lookups', entry: 'lookup' },
  'facts.*.arguments': { label: 'Its arguments, as expressions', entry: 'argument', value: 'Expression' },
  'facts.*.for_each': { label: 'Once for each item of', placeholder: 'Only once' },
  'rules.*.bind': { label: 'Arguments that Foyer fills in', entry: 'argument', value: 'Expression' },

  handoff: { label: 'Hand-off to a person' },
  'handoff.enabled': { label: 'Customers can ask for a person' },
  'handoff.timeout_seconds': { label: 'Minutes that a customer waits', per: 60 },
  attachments: { label: 'Files from customers' },
  'attachments.enabled': { label: 'Customers can send files' },
  'attachments.max_bytes': { label: 'Largest file, in MB', per: 2 ** 20 },
  retention_days: {
    label: 'Days to keep conversations',
    placeholder: 'For good',
    hint: 'Older ones are deleted, and cannot be brought back.',
  },
  assistant_name: { label: 'The assistant’s name', hint: 'It introduces itself by this.' },
  user_attributes: {
    label: 'Details of a signed-in customer that the model may see',
    hint: 'Attributes of their token, one to a line.',
  },
  history_summary_enabled: { label: 'Summarise the earlier part of a long conversation' },
  history_summary_recent_turns: { label: 'Recent exchanges that it reads in full' },
  speculation: { label: 'Start the likely agent early', hint: 'Answers come sooner. A wrong guess costs some tokens.' },

  page_tools: { label: 'Page tools', entry: 'page tool' },
  'page_tools.*.title': { label: 'Name for customers' },
  'page_tools.*.description': {
    label: 'What it does',
    rows: 2,
    hint: 'The assistant reads this to decide when to use it.',
  },
  'page_tools.*.pages': { label: 'Pages that it knows of', entry: 'page', value: 'Address' },
  'widget.pages': { label: 'Greetings by page', entry: 'page' },
  'widget.pages.*.url': {
    label: 'Address',
    placeholder: '/pricing',
    hint: 'A * stands for anything, as in /products/*.',
  },
  'widget.pages.*.greeting': { label: 'Greeting', placeholder: 'The usual one' },
  'widget.pages.*.starters': { label: 'Starters', hint: 'First messages to offer, one to a line.' },
  'widget.pages.*.prompt': { label: 'Invitation', placeholder: 'None', hint: 'A short line beside the closed chat.' },
  'widget.pages.*.prompt_after_seconds': { label: 'Seconds before the invitation' },
  risk: { label: 'What it can do', choices: RISKS },
  confirmation: {
    label: 'Before it runs',
    choices: { none: 'Do not ask', confirm: 'The customer confirms', type_to_confirm: 'The customer types to confirm' },
  },
  input_schema: { label: 'What it needs to know' },
  parameters: { label: 'What it needs to know', entry: 'argument' },
  'parameters.*.type': {
    label: 'Kind',
    choices: {
      string: 'Text',
      integer: 'Whole number',
      number: 'Number',
      boolean: 'Yes or no',
      array: 'List',
      object: 'Group of values',
      str: '',
      int: '',
      float: '',
      bool: '',
      list: '',
      dict: '',
    },
  },
  'parameters.*.description': { label: 'What it is' },
};

const PATTERNS = Object.keys(WORDS)
  .map((pattern) => pattern.split('.'))
  .sort((one, other) => other.length - one.length);

export function wordsFor(path: Path): Words {
  const found = PATTERNS.find((keys) => keys.every((key, at) => key === '*' || key === path.at(at - keys.length)));
  return WORDS[found?.join('.') ?? ''] ?? { label: humanise(String(path.at(-1))) };
}
