import { z } from 'zod';

const serialisation = z.object({
  /** An OpenAPI 3 style, or `tabDelimited` for Swagger's `tsv`. */
  style: z.string().optional(),
  explode: z.boolean().optional(),
  allow_reserved: z.boolean().optional(),
  /** The value is written as this media type, in place of a style. */
  media_type: z.string().optional(),
});

const parameter = serialisation.extend({
  argument: z.string(),
  name: z.string(),
  in: z.enum(['path', 'query', 'header', 'cookie']),
});

const encoding = serialisation.extend({ file: z.boolean().optional() });

const body = z.object({
  media_type: z.string(),
  /** The one argument that is the whole body. Otherwise the body is an object made from `fields`. */
  argument: z.string().optional(),
  /** Field names on the wire, by argument. */
  fields: z.record(z.string(), z.string()).optional(),
  /** Arguments that nothing else claims are fields too. */
  open: z.boolean().optional(),
  /** With no field given, no body is sent. */
  optional: z.boolean().optional(),
  /** For forms, by the field's name on the wire. */
  encoding: z.record(z.string(), encoding).optional(),
});

/** How a tool's arguments become an HTTP request. It is stored in snapshots, so it can only be added to. */
export const bindingSchema = z.object({
  method: z.string(),
  path: z.string(),
  /** Replaces the path of the locator's URL, for an operation with its own server. */
  base_path: z.string().optional(),
  accept: z.string().optional(),
  parameters: z.array(parameter).optional(),
  body: body.optional(),
  /** Default: `Idempotency-Key`, on every method but GET and HEAD. */
  idempotency_header: z.string().optional(),
  /** The operation is told the conversation's id and the preview that was confirmed. */
  context: z.boolean().optional(),
  preview_only: z.boolean().optional(),
});

export type Binding = z.infer<typeof bindingSchema>;
export type Serialisation = z.infer<typeof serialisation>;
export type ParameterBinding = z.infer<typeof parameter>;
export type BodyBinding = z.infer<typeof body>;
export type FieldEncoding = z.infer<typeof encoding>;

export function mediaKind(mediaType: string): 'json' | 'form' | 'multipart' | 'other' {
  const essence = mediaType.split(';')[0]?.trim().toLowerCase() ?? '';
  if (/[/+]json$/.test(essence) || essence === '*/*' || essence === 'application/*') return 'json';
  if (essence === 'application/x-www-form-urlencoded') return 'form';
  return essence === 'multipart/form-data' ? 'multipart' : 'other';
}
