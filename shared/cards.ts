import type { JsonObject } from './json.js';
import type { PageCardContent } from './page-tools.js';

export type CardStatus = 'pending' | 'accepted' | 'declined' | 'superseded' | 'expired';
export type Risk = 'read' | 'write' | 'side_effect' | 'admin';

/** What a tool says about a call before it runs, in words that a customer understands. */
export interface Preview {
  title?: string;
  description?: string;
  rows?: { label: string; value: string }[];
}

export interface FormField {
  name: string;
  label: string;
  description?: string;
  /** `list` is a list of strings, one to a line. `json` is anything that has no simpler control. */
  type: 'text' | 'number' | 'integer' | 'boolean' | 'select' | 'multiselect' | 'list' | 'json';
  /** A JSON Schema format, such as `date`, `date-time`, `time`, `email` or `uri`. */
  format?: string;
  /** Its schema says so, which makes it a secret. */
  writeOnly?: boolean;
  required: boolean;
  options?: { value: string | number | boolean; label: string }[];
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  value?: JsonObject[string];
}

export interface ConfirmCardContent {
  kind: 'confirm';
  title: string;
  description?: string;
  /** The tool's preview, or else the arguments with readable labels. */
  rows: { label: string; value: string }[];
  tool: string;
  arguments: JsonObject;
  risk: Risk;
  /** To accept, the answer must carry this as `values.phrase`. */
  phrase?: string;
  /** An earlier attempt at this action ended with an unknown outcome. */
  mayHaveRun?: boolean;
  /** When this very action was last done in this conversation. ISO 8601. */
  doneAt?: string;
  /** How this card differs from the one that the customer has just confirmed, for which nothing was sent. */
  changes?: CardChange[];
}

/** A row that was added has no `before`, and one that went has no `after`. The title and description have no `label`. */
export interface CardChange {
  label?: string;
  before?: string;
  after?: string;
}

export interface FormCardContent {
  kind: 'form';
  title: string;
  description?: string;
  fields: FormField[];
  /** A page that the agent asks the customer to visit before accepting. */
  url?: string;
  /** Why the last answer to this form was not taken. */
  reason?: string;
  tool: string;
  arguments?: JsonObject;
}

export interface InstallCardContent {
  kind: 'install';
  title: string;
  description: string;
  agentId: string;
  /** Who runs the agent, and the host that its calls go to. */
  publisher?: string;
  host: string;
  abilities: { title: string; risk: Risk }[];
  tool: string;
  arguments?: JsonObject;
}

export interface ConnectCardContent {
  kind: 'connect';
  title: string;
  agentId: string;
  /** `oauth2` is accepted by the end of the sign-in; `api_key` by an answer with `values.apiKey`. */
  method: 'oauth2' | 'api_key';
  provider: string;
  scopes: { name: string; description?: string }[];
  tool: string;
  arguments?: JsonObject;
}

/** A call that waits for a member of staff. The customer can withdraw it, by declining, and can never accept it. */
export interface ApprovalCardContent extends Omit<ConfirmCardContent, 'kind' | 'phrase' | 'changes'> {
  kind: 'approval';
  /** The messages of the rules that ask for approval. */
  reason?: string;
  /** What staff wrote to the customer when they decided. */
  message?: string;
  /** It was declined by the customer, and not by staff. */
  withdrawn?: boolean;
}

export type CardContent =
  | ConfirmCardContent
  | FormCardContent
  | InstallCardContent
  | ConnectCardContent
  | ApprovalCardContent
  | PageCardContent;

export type CardPart = CardContent & {
  type: 'card';
  id: string;
  status: CardStatus;
  /** Who answers it. A card with none is the user's. */
  answeredBy?: 'user' | 'page' | 'staff';
  /** ISO 8601. */
  expiresAt: string;
  /** What an accepted form was answered with. */
  values?: JsonObject;
};

export type ApprovalCard = CardPart & { kind: 'approval' };

export interface CardAnswer {
  accept: boolean;
  values?: JsonObject;
}

/** The field that a chat message would fill: a form's only one, or the only one that it still needs. */
export function fieldForWords(card: CardContent): FormField | undefined {
  if (card.kind !== 'form' || card.url) return undefined;
  const open = card.fields.filter(({ required, value }) => required && value === undefined);
  const [field, another] = card.fields.length === 1 ? card.fields : open;
  return another || field?.type === 'json' ? undefined : field;
}
