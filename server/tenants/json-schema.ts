import { z } from 'zod';
import { tenantConfigSchema } from '../../shared/config/config.js';

/** The JSON Schema of a tenant's config as it is written, for editors. */
export function configJsonSchema(): z.core.JSONSchema.JSONSchema {
  return { title: 'Foyer tenant config', ...z.toJSONSchema(tenantConfigSchema, { io: 'input', target: 'draft-7' }) };
}
