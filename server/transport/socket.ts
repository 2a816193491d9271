import type { Server, Socket } from 'socket.io';
import type { TenantConfig } from '../../shared/config/config.js';
import type { ServerEvents } from '../../shared/events.js';
import type { Session } from '../../shared/session.js';
import type { Sender } from '../tenants/limits/rate-limits.js';

export interface SocketState {
  caller: Sender;
  /** As they were when it connected. Messages are held to the live ones. */
  limits: TenantConfig['limits'];
  /** The conversation that it follows. */
  conversationId?: string;
  /** Dropped once sent. */
  session?: Session;
  expiresAt?: number;
}

/** Clients can send anything, so inbound events have no types until they are parsed. */
type Inbound = Record<string, (...args: unknown[]) => void>;
type BetweenProcesses = { notice: (json: string) => void };

export type ChatServer = Server<Inbound, ServerEvents, BetweenProcesses, SocketState>;
export type ChatSocket = Socket<Inbound, ServerEvents, BetweenProcesses, SocketState>;
