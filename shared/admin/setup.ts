import { z } from 'zod';
import type { Risk } from '../cards.js';
import type { JsonSchema } from '../json.js';

export const addressSchema = z.strictObject({ address: z.string().max(2000) });

export interface FoundSite {
  /** Where to read its pages from. It ends in `/`. */
  url: string;
  /** What the tenant's `origins` need for it: its own, and the same with or without `www`. */
  origins: string[];
  /** What it calls itself. */
  name?: string;
  /** Why Foyer could not open it. It may still work in a customer's browser. */
  problem?: string;
}

export type TagFault =
  | 'unreachable'
  | 'missing'
  | 'commented_out'
  | 'shown_as_text'
  | 'not_run'
  | 'no_tenant'
  | 'other_tenant'
  | 'other_server'
  | 'private_server'
  | 'insecure'
  | 'blocked_by_policy'
  | 'origin_not_allowed';

export interface TagCheck {
  /** The page that was checked, after redirects. */
  url: string;
  /** Absent when the tag is live. */
  fault?: TagFault;
  /** What was found, and how to mend it. */
  message: string;
}

/** A browser on this origin has loaded the tag. */
export interface TagSighting {
  origin: string;
  /** ISO 8601, to within a minute. */
  at: string;
}

export interface ToolChoice {
  /** As an agent or a rule lists it. */
  name: string;
  title: string;
  description: string;
  risk: Risk;
  arguments: string[];
  /** Of its result. Empty if it has no output schema. */
  fields: string[];
  /** It comes with one agent's `mcp_servers`, so a rule may list it and an agent may not. */
  ofAgent?: string;
}

export interface ConfigChoices {
  /** The JSON Schema of a config. */
  schema: JsonSchema;
  tools: ToolChoice[];
}

export interface ModelCheck {
  model: string;
  /** Absent when it answered. */
  problem?: string;
}

/** What setting a tenant up needs, beside its config and its knowledge. */
export interface SetupApi {
  /** Opens a site, given its address as someone would type it. It stores nothing. */
  findSite(site: { address: string }): Promise<FoundSite>;
  /** Opens a page of the site, and says whether the chat can appear on it. */
  checkTag(page: { address: string }): Promise<TagCheck>;
  /** The newest first, for the last ten origins. */
  sightings(): Promise<TagSighting[]>;
  /** What a config may hold. */
  choices(): Promise<ConfigChoices>;
  /** Asks this config's main model for one word, which counts against the daily cap. It stores nothing. */
  checkModel(config: unknown): Promise<ModelCheck>;
  /** A token for the customer `console-preview`, and no other, for seeing a chat that requires sign-in. */
  previewToken(): Promise<string>;
}
