/** What the widget says first on some of a site's pages. */
export interface PageOpening {
  /** A regular expression for the page's whole address, to be tested ignoring case. */
  match: string;
  greeting?: string;
  starters?: string[];
  /** Shown above the launcher. */
  prompt?: string;
  promptAfterSeconds: number;
}

/** How a tenant's widget looks. Served at `GET /tenants/:tenant/appearance`, and again with the session. */
export interface Appearance {
  name: string;
  avatar?: string;
  greeting?: string;
  starters: string[];
  accent?: string;
  side: 'left' | 'right';
  colorScheme: 'auto' | 'light' | 'dark';
  locale?: string;
  /** Overrides of the widget's strings: locale (or `*`), then string key. */
  strings: Record<string, Record<string, string>>;
  /** Hosts, beside the server's own, from which the widget may load images. */
  imageHosts: string[];
  /** The first that matches counts. */
  pages?: PageOpening[];
  /** One of `pages` has a prompt. */
  prompts?: true;
  /** Staff take hand-offs or approve calls, so a user may have news from them. */
  staffed?: true;
}

/** What the server tells a client as soon as it is admitted. */
export interface Session {
  user: { id: string; signedIn: boolean; name?: string };
  /** An anonymous visitor's token, to keep and present next time. */
  token?: string;
  appearance: Appearance;
  /** The tenant's main model is `offline/keywords`. */
  offlineModel: boolean;
  maxMessageChars: number;
  /** Absent where the tenant allows no attachments. */
  attachments?: { maxBytes: number };
  /** The customer may ask for a person. */
  handoff: boolean;
  /** The names of the tenant's page tools. Absent where it has none. */
  pageTools?: string[];
}

/** An agent that the user has installed or connected. */
export interface UserAgent {
  agentId: string;
  name: string;
  description: string;
  installed: boolean;
  connection?: { provider: string; scopes: string[] };
}

/** A token that the site signed, or a function that is asked for a fresh one at every connection. */
export type TokenSource = string | (() => string | Promise<string>);
