import type { Admin, Principal, TenantApi } from 'foyer-chat/admin';
import type { PropertyDeclarations } from 'lit';
import type { OperationName } from '../../../shared/admin/operations.js';
import { may } from '../../../shared/admin/roles.js';
import { View } from '../ui/view.js';
import { href, type Route } from './route.js';

export interface Workspace {
  admin: Admin;
  principal: Principal;
  /** Foyer's address as this page reaches it, with its prefix. */
  url: string;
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
