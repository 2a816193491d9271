import type { Logger } from 'pino';
import { screenUploads } from '../assistant/guardrails/screen-uploads.js';
import type { AgentTokens } from '../platform/identity/agent-tokens.js';
import type { RateLimits } from '../tenants/limits/rate-limits.js';
import { type AdmissionServices, admit } from '../transport/admission.js';
import { appearanceRoutes } from '../transport/appearance-routes.js';
import { connectRoutes } from '../transport/connect-routes.js';
import { fileRoutes } from '../transport/file-routes.js';
import { createHandlers, type HandlerServices } from '../transport/handlers.js';
import { PagePasses, type PassServices } from '../transport/page-passes.js';
import { passRoutes } from '../transport/pass-routes.js';
import { serveSockets } from '../transport/sockets.js';
import type { Transport } from '../transport/transport.js';
import { unreadRoutes } from '../transport/unread-routes.js';
import { widgetRoutes } from '../transport/widget-routes.js';

interface CustomerServices {
  admission: Omit<AdmissionServices, 'isOwnOrigin'>;
  chat: Omit<HandlerServices, 'baseUrlOf' | 'viewers' | 'passes'> & { limits: RateLimits };
  passes: Pick<PassServices, 'keyring' | 'identity'>;
  agentTokens: AgentTokens;
  log: Logger;
}

/** The sockets and routes that a customer's browser uses. */
export function serveCustomers({ router, io, mounts, viewers }: Transport, services: CustomerServices): void {
  const { chat, agentTokens, log } = services;
  const { limits, inbox, files, connections } = chat;
  const admission = { ...services.admission, isOwnOrigin: (origin: string) => mounts.isOwnOrigin(origin) };
  const passes = new PagePasses({ ...chat, ...services.passes });
  serveSockets(io, {
    admit: (socket) => admit(admission, socket),
    handlers: createHandlers({ ...chat, viewers, passes, baseUrlOf: ({ request }) => mounts.baseUrlOf(request) }),
    limits,
    leave: (socket) => viewers.leave(socket),
    log,
  });
  widgetRoutes(router);
  appearanceRoutes(router, admission);
  unreadRoutes(router, admission, chat);
  passRoutes(router, admission, passes);
  fileRoutes(router, { files, screen: screenUploads(chat) });
  connectRoutes(router, {
    connections,
    agentTokens,
    finished: async ({ caller, failure, conversationId, cardId }) => {
      if (failure) viewers.announce({ type: 'connect:failed', failure: { conversationId, cardId, reason: failure } });
      else await inbox.answer(caller, { conversationId, cardId }, { accept: true }, true);
    },
  });
}
