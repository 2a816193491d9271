import type { Admin, Principal, StoredTenant, TenantApi } from 'foyer-chat/admin';
import type { PropertyDeclarations } from 'lit';
import type { OperationName } from '../../../shared/admin/operations.js';
import { may } from '../../../shared/admin/roles.js';
import type { Edits } from '../review/choices.js';
import { View } from '../ui/view.js';
import { href, type Route } from './route.js';

export interface AppearanceDraft {
  changes: Record<string, string>;
  /** The version that the edit began from. */
  base: StoredTenant;
}

/** What was typed and not yet saved. It outlives a change of page, and the end of a session. */
export class Drafts {
  /** By tenant. `version` is the one that the edit began from. */
  readonly configs = new Map<string, { text: string; version: number }>();
  readonly appearances = new Map<string, AppearanceDraft>();
  /** By version of a contract: a reviewer's edits, on their way to its page from that of a version it replaced. */
  readonly reviews = new Map<string, Edits>();

  get empty(): boolean {
    return this.configs.size + this.appearances.size === 0;
  }
}

export interface Workspace {
  admin: Admin;
  principal: Principal;
  /** Foyer's address as this page reaches it, with its prefix. */
  url: string;
  drafts: Drafts;
  route: Route;
}

/** A page, or a part of one, about the chosen tenant. The shell makes a new one for each tenant and item. */
export class TenantView extends View {
  static override properties: PropertyDeclarations = { workspace: { attribute: false } };
  declare workspace: Workspace;
  #api: TenantApi | undefined;

  protected get tenant(): TenantApi {
    this.#api ??= this.workspace.admin.tenant(this.workspace.route.tenant);
    return this.#api;
  }

  /** Whether the server would let this person call an operation here. */
  protected may(operation: OperationName): boolean {
    return may(this.workspace.principal, operation, this.workspace.route.tenant);
  }

  protected query(name: string): string {
    return this.workspace.route.query.get(name) ?? '';
  }

  protected link(path: string[], query?: Record<string, string | undefined>): string {
    return href([this.tenant.id, ...path], query);
  }

  /** Has the sidebar count again what is waiting. */
  protected changed(): void {
    this.emit('tenant-changed');
  }
}
