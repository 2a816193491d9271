# What each config key means. Types and defaults come from the schema. `at` lists the places where a section's keys stand.

Top level:
  at: [""]
  keys:
    extends: A [template](../guides/tenants.md#share-a-config-with-a-template) to inherit from
    origins: "The sites that may show the chat. One `*` may stand in the first label or as the port, as in `https://*.acme.com` and `http://localhost:*`. It never spans a dot."
    require_sign_in: Refuses anonymous visitors
    attachments.enabled: Lets customers [send files](../guides/knowledge.md#attachments)
    attachments.max_bytes: The largest file
    handoff.enabled: Lets customers [ask for a person](../guides/handoff.md)
    handoff.timeout_seconds: How long a customer waits for a person, or for their reply
    handoff.hours.time_zone: The zone of the [office hours](../guides/inbox.md#office-hours), such as `Europe/Berlin`. Without `handoff.hours`, the team counts as always in.
    handoff.hours.weekdays: The hours of each day from Monday to Friday that has none of its own, such as `09:00-12:00, 13:00-17:00`
    handoff.hours.monday: That day's hours, or `closed`
    handoff.hours.tuesday: That day's hours, or `closed`
    handoff.hours.wednesday: That day's hours, or `closed`
    handoff.hours.thursday: That day's hours, or `closed`
    handoff.hours.friday: That day's hours, or `closed`
    handoff.hours.saturday: That day's hours, or `closed`
    handoff.hours.sunday: That day's hours, or `closed`
    handoff.hours.holidays: Closed days, each like `2027-03-26`, `12-25` or `12-24 to 01-02`
    retention_days: How long [conversations are kept](../guides/customer-data.md#delete-old-conversations). Unset, they are kept for good.

An agent:
  at: [agents.<name>]
  about: See [Set up agents](../guides/agents.md).
  keys:
    title: Its name for customers. Unset, it is made from `<name>`.
    description: What it does. The supervisor routes by this.
    prompt: Its instructions
    intents: Things that customers say when they want it
    class: A [custom agent](../guides/custom-agents.md) class
    tools: Registered tools, entries under `tools` and `page_tools`, `open_page`, and a contract's tools as `agent_id.tool` or `agent_id.*`. The last kind is not checked, since the contract may be approved later.
    mini_agent.enabled: Splits a request among [mini-agents](../guides/agents.md#mini-agents)
    mini_agent.max_count: The most mini-agents for one request
    mini_agent.timeout_seconds: The time that each gets, without time on a card
    require_sign_in: Refuses anonymous visitors
    max_rounds: The most rounds of its tool loop. A round that waits on a card is not counted.

llm:
  at: [defaults.llm, agents.<name>.llm]
  about: An agent's settings override the defaults. See [Choose a model](../guides/models.md).
  keys:
    model: "`provider/model`. Unset, it is the default model of the first provider that has a key."
    fallback_model: Answers when `model` fails
    temperature: Never sent to Anthropic or to OpenAI's reasoning models, which refuse it. Dropped when another server refuses it.
    max_tokens: The longest reply, thinking included. Unset, it is 16,000 for Anthropic, 4,096 for Ollama, and otherwise the provider's own.
    effort: How hard the model thinks. Outside Anthropic, `xhigh` and `max` mean `high`.

rag:
  at: [defaults.rag, agents.<name>.rag]
  about: An agent's settings override the defaults. See [Answer from your documents](../guides/knowledge.md).
  keys:
    namespace: Where to search. Unset, the agent searches only the conversation's attachments and stored results.
    enabled: "`false` turns searching off. Unset, it is on."
    k: The most passages for one answer. Unset, it is 5.
    max_context_chars: The most text in those passages. Unset, it is 6,000.
    rag_ttl: Seconds for which the result of a tool with `inject_to_rag` can be found. Unset, it never expires.
    embedding_model: Only in `defaults.rag`. What searches by meaning. `local` runs on this machine and needs no key. An `openai/`, `google/` or `ollama/` model takes its place in search, and `none` leaves search and routing to keywords.

A provider:
  at: [providers.<name>]
  about: The tenant's own settings for a [provider](../guides/models.md#providers).
  keys:
    api_key: Stored encrypted, and read back as `[hidden]`
    base_url: Its address. A name that Foyer does not know needs one, of an OpenAI-compatible API.
    workspace_id: For an Anthropic key that spans workspaces
    stall_seconds: How long it may stay silent. Unset, it is 90, and 330 for Ollama.
    context_tokens: The context that Ollama loads a model with

supervisor:
  at: [supervisor]
  about: See [Routing](../guides/agents.md#routing) and [What a model is told](model-context.md).
  keys:
    assistant_name: What the assistant calls itself
    routing_model: The model that routes, in place of the default one
    contract_agents: Contracts that stay [agents of their own](../guides/contracts.md#give-its-tools-to-your-own-agent) although an agent lists their tools
    user_attributes: The attributes of a user's token that models may see
    history_max_turns: How many turns a model sees when summaries are off
    history_max_chars: The most that a model sees of one earlier message
    history_summary_enabled: Keeps a running summary of older turns
    history_summary_model: The model that writes that summary
    history_summary_recent_turns: How many turns a model sees word for word beside the summary
    skip_synthesis_when_single_agent: Streams a lone agent's answer as it is, with no call to rewrite it
    speculation: Starts the [likely agent](../guides/agents.md#guessing-the-agent) while routing runs
    routing_system_prompt: Replaces Foyer's prompt for routing
    synthesis_system_prompt: Replaces the prompt for joining agents' answers
    sequential_advance_prompt: Replaces the prompt that writes the next agent's task
    history_summary_prompt: Replaces the prompt for the summary

A skill:
  at: [agents.<name>.skills.<name>, skills.<name>]
  about: See [Skills](../guides/agents.md#skills). A step of a top-level skill has only `agent` and `instruction`.
  keys:
    description: What it does. A model picks it by this.
    intents: Things that customers say when they want it
    steps: Run in order. Each names a `tool`, a `source` or an `agent`.
    steps[].agent: The agent to hand this step to
    steps[].instruction: What that agent is to do
    steps[].tool: The tool to call
    steps[].source: "`builtin`, or one of the agent's `mcp_servers`"
    steps[].arguments: The tool's arguments, which may hold `{{query}}`, `{{user.id}}`, `{{previous.id}}` or `{{steps.1.id}}`

A tool:
  at: [tools.<name>, "agents.<name>.mcp_servers[].tools[]"]
  about: An entry under `tools` adjusts a [registered tool](../guides/tools.md), or gives it another name. An entry in an MCP server's `tools` has `name`, and takes the keys from `title` to `rag_ttl`.
  keys:
    name: Only for an MCP server. The tool's name there.
    title: Its name for customers
    risk: What it can do
    confirmation: How the customer confirms it
    requires_approval: "`true` asks for a confirm card, and `false` for none. `confirmation` outranks it."
    idempotent: Allows one resend after an unknown outcome
    inject_to_rag: Stores its results in the conversation's knowledge
    rag_ttl: Seconds for which those results can be found
    handler: The registered tool, or [`./file.js#export`](../guides/configuration.md#name-your-code). Unset, it is the tool called `<name>`.
    description: What it does, for the model
    intents: Things that customers say when they want it
    input_schema: Its arguments, as JSON Schema
    parameters: A short way to write `input_schema`
    parameters.<name>.type: The argument's type
    parameters.<name>.description: What the argument is
    parameters.<name>.required: Unset, it is required unless it has a `default`.
    parameters.<name>.default: Its value when none is given
    parameters.<name>.enum: The values that it may have
    require_sign_in: Refuses anonymous visitors

Output hints:
  at: [tools.<name>.output_hints, page_tools.<name>.output_hints, "agents.<name>.mcp_servers[].tools[].output_hints"]
  about: See [Show the result](../guides/tools.md#show-the-result). In a template, `{a.b}` is a field of the record or entry.
  keys:
    kind: How the result is drawn
    path: Where the record or the array is in the result. At most 20 entries are drawn.
    heading: A template above a list or table, filled from the whole result
    title: A template
    subtitle: A template
    url: A template for a link
    image: A template for an image's address
    fields: The fields to show. Each is a path, or has the keys below.
    fields[].path: A dotted path into the record or entry
    fields[].label: Its name for customers
    fields[].format: How its value is written
    fields[].currency: For `money`, a code such as `USD` or a template such as `{currency}`
    actions: Up to six buttons. Each has a `message` or a `tool`.
    actions[].label: The button's text
    actions[].message: A message that it sends
    actions[].tool: A tool that it calls
    actions[].arguments: That tool's arguments, as templates
    actions[].when: "Offers the button only where these fields have these values, as in `{ status: open }`"

A page tool:
  at: ["page_tools.<name>"]
  about: See [Act on the page](../guides/page-tools.md).
  keys:
    title: Its name for customers
    description: What it does, for the model. Only `open_page` has a default.
    intents: Things that customers say when they want it
    risk: What it can do. Without it, `write`.
    confirmation: The card that comes before it. Without it, as its risk asks, and `none` for `open_page`.
    require_sign_in: Refuses anonymous visitors
    input_schema: The JSON Schema of its arguments
    parameters: A short way to write `input_schema`
    parameters.<name>.type: The argument's type
    parameters.<name>.description: What the argument is
    parameters.<name>.required: Unset, it is required unless it has a `default`.
    parameters.<name>.default: Its value when none is given
    parameters.<name>.enum: The values that it may have
    pages: "For `open_page`: addresses, by what customers call them"

An MCP server:
  at: ["agents.<name>.mcp_servers[]"]
  about: See [Give a server to one agent](../guides/mcp.md#give-a-server-to-one-agent) and [Sign-in settings](../guides/connections.md#sign-in-settings).
  keys:
    name: Its name, for a skill's `source`
    url: Its endpoint
    tools: The tools to use. `*` is all. An entry is a name, or [a tool](#a-tool).
    auth.mode: "`passthrough` sends [the user JWT](../guides/connections.md#the-user-jwt). The other `auth` keys need `oauth`."
    auth.issuer: The issuer that the provider must name
    auth.resource: The OAuth `resource`. `false` leaves it out.
    auth.scopes: The scopes to ask for
    auth.scope_separator: What stands between scopes
    auth.authorization_params: More parameters for the authorization request
    trust_annotations: Takes each tool's risk from the server. Otherwise every tool is a `write`.
    tool_call_strategy: The [strategy](../guides/agents.md#strategies) of a skill's step that names only this server

widget:
  at: [widget]
  about: See [Change the chat's looks and language](../guides/appearance.md#options), which has the defaults of unset keys.
  keys:
    name: The name in the chat's header
    avatar: An image's address
    greeting: The first words of an empty chat
    starters: First messages that a customer can press
    accent: A CSS colour
    side: Where the launcher sits
    color_scheme: Light or dark
    locale: A language tag
    strings: Your own texts, by language and then by key
    image_hosts: The hosts that the chat may load images from
    pages: What the widget [says first on some pages](../guides/appearance.md#speak-first). The first entry that matches counts.
    pages[].url: A path or a whole address, in which `*` stands for any text
    pages[].greeting: The greeting there. By default, the entry's `prompt`, or else `widget.greeting`.
    pages[].starters: The starters there
    pages[].prompt: A few words above the launcher
    pages[].prompt_after_seconds: How long the customer is on the page before the prompt appears

limits:
  at: [limits]
  about: See [Limit cost and abuse](../guides/limits.md).
  keys:
    max_message_chars: A longer message is refused with `too_large`.
    card_ttl_seconds: After this, a card expires and its turn ends.
    approval_ttl_seconds: How long a call waits for staff. Without it, `card_ttl_seconds`.
    tool_timeout_seconds: After this, a read fails, and an action has an unknown outcome.
    max_model_calls_per_turn: Past it, the turn ends and says what was done. Each card allows one call more.
    messages_per_minute_per_user: The rate limit for one user
    messages_per_minute_per_address: The rate limit for one IP address
    messages_per_minute: The rate limit for the whole tenant
    max_concurrent_turns: The most turns that run at once. One that waits on a card is not counted.
    tokens_per_day: The [daily cap](../guides/limits.md#the-daily-cap)
    free_models: Your models that cost nothing, and so may answer past the cap
    token_warning_fraction: The share of the cap at which the `budget` event warns

A guardrail:
  at:
    - guardrails.input[]
    - guardrails.output[]
    - agents.<name>.guardrails.input[]
    - agents.<name>.guardrails.output[]
  about: See [Guardrails](../guides/limits.md#guardrails).
  keys:
    type: "`max_length`, `pii_detection` or a registered guardrail"
    fail_action: What happens to text that fails
    config: The settings of that `type`

A rule:
  at: ["rules[]"]
  about: See [Write rules](../guides/rules.md).
  keys:
    name: Its name in the timeline and the audit log
    tools: The tools that it guards, as `refund`, `shop.refund`, `shop.*` or `*`
    when: An expression. The rule applies only to calls for which it is true.
    facts: What the rule looks up first, by name. A fact may use those above it.
    facts.<name>.tool: A read tool, whose result becomes the variable `<name>`
    facts.<name>.arguments: An expression for each of that tool's arguments
    facts.<name>.for_each: An expression that gives a list of at most 50 items. The tool is called for `each`, and the fact is the list of results.
    require: An expression that must be true
    bind: Arguments that Foyer fills in, each an expression over `user`. The model is not shown them.
    message: What the customer and the model are told
    otherwise: What happens to a call for which `require` is false
    mode: With `observe`, the verdict is recorded and the call goes on
