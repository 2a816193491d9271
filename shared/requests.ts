import { z } from 'zod';
import { MAX_CONTEXT_CHARS, MAX_FILES_PER_MESSAGE } from './limits.js';
import { MAX_PAGE_REASON_CHARS, MAX_PAGE_RESULT_CHARS, MAX_PAGE_TOOLS } from './page-tools.js';

// Browser code imports only types from this file, so the validator is never part of the widget's weight.

const id = z.string().regex(/^[\w-]{1,64}$/, 'must be 1 to 64 letters, digits, "_" or "-"');
const partId = z.string().min(1).max(512);
const email = z.email().max(320);
const jsonObject = z.record(z.string(), z.json());
const inConversation = z.object({ conversationId: id });

export const handshakeSchema = z.object({
  tenant: z.string().min(1).max(64),
  /** A token that the site signed, or the one that an anonymous visitor was given. */
  token: z.string().max(8192).nullish(),
  /**
   * With a signed token: the anonymous visitor whose conversations move to that user. Alone: the visitor to go on as.
   * A visitor who has no token yet may give `seed:` and a random secret, which names the same visitor every time.
   */
  anonymousToken: z.string().max(8192).nullish(),
  /** The seed of the visitor to go on as if that one has signed in meanwhile, so that a browser's chats stay one visitor. */
  nextVisitor: z.string().max(64).nullish(),
});

const pageContextSchema = z.object({
  url: z.string().max(2000).optional(),
  title: z.string().max(500).optional(),
  locale: z.string().max(35).optional(),
  timeZone: z.string().max(64).optional(),
  data: jsonObject
    .refine(
      (data) => JSON.stringify(data).length <= MAX_CONTEXT_CHARS,
      `must be at most ${MAX_CONTEXT_CHARS} characters of JSON`,
    )
    .optional(),
});

const pageOfferSchema = z.object({
  tab: id,
  tools: z.array(z.string().max(64)).max(MAX_PAGE_TOOLS),
  url: z.string().max(2000).optional(),
});
const page = pageOfferSchema.optional();

const pageOutcomeSchema = z.union([
  z.object({ status: z.literal('done'), json: z.string().max(MAX_PAGE_RESULT_CHARS + 1) }),
  z.object({ status: z.literal('refused'), reason: z.string().max(MAX_PAGE_REASON_CHARS) }),
  // The page has no such tool, its function threw, or the page that took the call has gone.
  z.object({ status: z.enum(['absent', 'failed', 'lost']) }),
]);

/** What a page that was opened with a pass says of itself. */
export const passShownSchema = z.object({
  pass: z.string().max(4096),
  tab: id,
  /** This tab carried the pass through Foyer's relay. Absent where the page cannot tell yet. */
  relayed: z.boolean().optional(),
  /** Who is here: the user whom the site has signed in, or else this origin's visitor. */
  token: z.string().max(8192).optional(),
  anonymousToken: z.string().max(8192).optional(),
});

export const requestSchemas = {
  /**
   * Follows one conversation: the one named, a new one, or else the latest. With `after`, only what changed since.
   * With `fresh`, here and in a message, a named conversation is made if it does not exist.
   */
  'conversation:open': z.object({
    conversationId: id.optional(),
    fresh: z.boolean().optional(),
    after: z.int().min(0).optional(),
  }),
  'conversation:older': inConversation.extend({ before: z.int().min(0) }),
  'conversation:list': z.object({ after: z.string().max(200).optional() }),
  'conversation:delete': inConversation,
  /** The user has seen it as far as this change. */
  'conversation:read': inConversation.extend({ seq: z.int().min(0) }),
  'message:send': inConversation.extend({
    id,
    fresh: z.boolean().optional(),
    text: z.string(),
    context: pageContextSchema.optional(),
    page,
    files: z.array(id).max(MAX_FILES_PER_MESSAGE).optional(),
    action: z.object({ messageId: partId, partId, index: z.int().min(0) }).optional(),
  }),
  'message:feedback': inConversation.extend({
    messageId: partId,
    feedback: z.object({ rating: z.enum(['up', 'down']), comment: z.string().max(2000).optional() }).nullable(),
  }),
  'card:answer': inConversation.extend({ cardId: partId, accept: z.boolean(), values: jsonObject.optional(), page }),
  'card:ticket': inConversation.extend({ cardId: partId }),
  'page:take': inConversation.extend({ cardId: partId, tab: id, load: id }),
  'page:answer': inConversation.extend({ cardId: partId, outcome: pageOutcomeSchema, page: pageOfferSchema }),
  /** For the page load that has taken a call to open a page of another origin. */
  'page:pass': inConversation.extend({ load: id }),
  /** `upTo`: the position of the reply that the client sees running. A later one is not stopped. */
  'turn:stop': inConversation.extend({ upTo: z.int().min(0).optional() }),
  'turn:retry': inConversation.extend({ messageId: partId, page }),
  'file:ticket': inConversation.extend({ fileId: id.optional() }),
  'agent:list': z.object({}),
  'agent:disconnect': z.object({ agentId: z.string().max(128) }),
  'agent:uninstall': z.object({ agentId: z.string().max(128) }),
  'handoff:request': inConversation,
  'handoff:cancel': inConversation,
  'handoff:email': inConversation.extend({ email }),
  /** A message for staff, which the assistant does not answer. */
  'handoff:message': inConversation.extend({ id, text: z.string(), email: email.optional() }),
  typing: inConversation.extend({ typing: z.boolean() }),
};

export type Handshake = z.infer<typeof handshakeSchema>;
/** Where the customer is. It comes from the browser, so agents are told that it is untrusted. */
export type PageContext = z.infer<typeof pageContextSchema>;
/** The tab in which the customer acts, and the page tools that it has a function for now. */
export type PageOffer = z.infer<typeof pageOfferSchema>;
export type PageOutcome = z.infer<typeof pageOutcomeSchema>;
export type PassShown = z.infer<typeof passShownSchema>;
export type RequestName = keyof typeof requestSchemas;
export type Request<Name extends RequestName> = z.infer<(typeof requestSchemas)[Name]>;
