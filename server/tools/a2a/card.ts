import { z } from 'zod';
import { FoyerError } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { describeDocument } from '../remote/found.js';
import { isWebUrl } from '../remote/text.js';

const optionalText = z.string().optional().catch(undefined);
const flag = z.boolean().catch(false);

/** The fields of 0.3 and 1.0 side by side. Skills and security are read later, so that one fault is only a finding. */
const cardSchema = z.object({
  name: z.string().trim().min(1),
  description: optionalText,
  version: optionalText,
  provider: z.object({ organization: optionalText }).catch({}),
  capabilities: z
    .object({
      streaming: flag,
      extensions: z.array(z.object({ uri: z.string(), required: flag })).catch([]),
    })
    .catch({ streaming: false, extensions: [] }),
  // The 1.0 encoding leaves an empty list out.
  skills: z.array(z.unknown()).default([]),
  securitySchemes: z.record(z.string(), z.unknown()).nullish(),
  securityRequirements: z.unknown().optional(),
  security: z.unknown().optional(),
  supportedInterfaces: z
    .array(
      z.object({ url: z.string(), protocolBinding: z.string(), protocolVersion: optionalText, tenant: optionalText }),
    )
    .default([]),
  url: z.string().optional(),
  preferredTransport: optionalText,
  protocolVersion: optionalText,
  additionalInterfaces: z.array(z.object({ url: z.string(), transport: z.string() })).catch([]),
});

export type Card = z.infer<typeof cardSchema>;

export const endpointSchema = z.object({
  url: z.string(),
  protocolBinding: z.enum(['JSONRPC', 'HTTP+JSON']),
  protocolVersion: z.enum(['1.0', '0.3']),
  tenant: z.string().optional(),
});

export type Endpoint = z.infer<typeof endpointSchema>;

export function looksLikeCard(document: unknown): boolean {
  if (!isRecord(document)) return false;
  return 'skills' in document || 'supportedInterfaces' in document || ('url' in document && 'capabilities' in document);
}

/** `source` names where the document came from, for the error. */
export function parseCard(document: unknown, source: string): Card {
  if (!looksLikeCard(document)) {
    throw new FoyerError(
      'invalid_contract',
      `${source} is not an A2A Agent Card: it is ${describeDocument(document)}.`,
    );
  }
  const parsed = cardSchema.safeParse(document);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => ({ path: path.join('.'), message }));
  const listed = problems.map(({ path, message }) => `${path}: ${message}`).join('; ');
  throw new FoyerError('invalid_contract', `${source} is not a valid A2A Agent Card. ${listed}`, { problems });
}

/** The first interface that Foyer speaks, in the card's own order, with 1.0 before 0.3. */
export function chooseEndpoint(card: Card, cardUrl: string | undefined): Endpoint {
  const { protocolVersion } = card;
  const own = card.url === undefined ? [] : [{ url: card.url, transport: card.preferredTransport ?? 'JSONRPC' }];
  const offered = [
    ...card.supportedInterfaces,
    ...[...own, ...card.additionalInterfaces].map(({ url, transport }) => {
      return { url, protocolBinding: transport, protocolVersion: protocolVersion ?? '0.3', tenant: undefined };
    }),
  ];
  const usable = offered.flatMap((entry) => {
    const url = URL.canParse(entry.url, cardUrl) ? new URL(entry.url, cardUrl).href : '';
    const parsed = endpointSchema.safeParse({
      url,
      protocolBinding: entry.protocolBinding.toUpperCase(),
      // 0.2 has the same methods as 0.3.
      protocolVersion: { 0: '0.3', 1: '1.0' }[Number.parseInt(entry.protocolVersion || '1', 10)],
      ...(entry.tenant && { tenant: entry.tenant }),
    });
    return parsed.success && isWebUrl(url) ? [parsed.data] : [];
  });
  const endpoint = usable.find((entry) => entry.protocolVersion === '1.0') ?? usable[0];
  if (endpoint) return endpoint;
  const found = offered.map((entry) => `${entry.protocolBinding} ${entry.protocolVersion ?? ''} at ${entry.url}`);
  throw new FoyerError(
    'invalid_contract',
    `The Agent Card of "${card.name}" offers ${found.join(', ') || 'no endpoint'}. Foyer needs JSONRPC or HTTP+JSON, version 0.3 or 1.0, at an http or https URL.`,
  );
}
