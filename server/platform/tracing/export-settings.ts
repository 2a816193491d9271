import { z } from 'zod';
import { FoyerError } from '../../../shared/errors.js';
import { hasSdk } from './tracing.js';

const SAMPLERS = ['always_on', 'always_off', 'traceidratio'] as const;
const endpoint = z.url({ protocol: /^https?$/, error: 'must be a full URL, such as http://localhost:4318' });
const protocol = z.literal('http/protobuf', 'must be http/protobuf, which collectors take on port 4318');

const variablesSchema = z
  .object({
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: endpoint,
    OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: protocol,
    OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
    // A turn has no parent, so each sampler that asks the parent first comes to the same as its plain form.
    OTEL_TRACES_SAMPLER: z
      .string()
      .transform((name) => name.replace(/^parentbased_/, ''))
      .pipe(z.enum(SAMPLERS, `must be one of ${SAMPLERS.join(', ')}`)),
    OTEL_TRACES_SAMPLER_ARG: z.coerce
      .number('must be from 0 to 1')
      .min(0, 'must be from 0 to 1')
      .max(1, 'must be from 0 to 1'),
  })
  .partial();

export interface ExportSettings {
  /** The share of turns that are traced. */
  ratio: number;
}

/**
 * What OpenTelemetry's standard variables ask for: nothing, unless they name a collector. An SDK that was loaded first, as by
 * `node --import`, reads them itself.
 */
export function exportSettings(env: NodeJS.ProcessEnv): ExportSettings | undefined {
  const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || env.OTEL_TRACES_EXPORTER === 'none';
  if (isOff || !(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT)) return undefined;
  if (hasSdk()) return undefined;
  const given = Object.fromEntries(Object.entries(env).filter(([, value]) => value));
  for (const setting of ['ENDPOINT', 'PROTOCOL']) {
    if (given[`OTEL_EXPORTER_OTLP_TRACES_${setting}`]) delete given[`OTEL_EXPORTER_OTLP_${setting}`];
  }
  const { data, error } = variablesSchema.safeParse(given);
  if (error) {
    const lines = error.issues.map(({ path, message }) => `${String(path[0])} ${message}.`);
    throw new FoyerError('invalid_config', [...lines, 'To run with no traces, set OTEL_SDK_DISABLED=true.'].join('\n'));
  }
  const { OTEL_TRACES_SAMPLER: sampler = 'always_on', OTEL_TRACES_SAMPLER_ARG: ratio = 1 } = data;
  return { ratio: { always_on: 1, always_off: 0, traceidratio: ratio }[sampler] };
}
