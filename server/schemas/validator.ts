import { Ajv, MissingRefError, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { FoyerError, messageOf, type Problem } from '../../shared/errors.js';
import { isRecord, type JsonSchema } from '../../shared/json.js';
import { withinBudget } from './budget.js';
import { dialectOf, inDialect } from './dialects.js';
import { compilePattern } from './patterns.js';
import { problemsOf } from './problems.js';

export type Validator = (value: unknown) => Problem[];

const BUDGET_MS = 200;
/** Without these keywords, the work is bounded by the size of the schema times the size of the value. */
const MAY_RUN_LONG = /"(pattern|patternProperties|format|uniqueItems|\$ref|\$dynamicRef|\$recursiveRef)":/;
const ENGINES = { 'draft-07': Ajv, '2019-09': Ajv2019, '2020-12': Ajv2020 };

const OPTIONS: Options = {
  strict: false,
  allErrors: true,
  verbose: true,
  logger: false,
  meta: false,
  validateSchema: false,
  inlineRefs: false,
  ownProperties: true,
  // 19.99 is a multiple of 0.01, though not in floating point.
  multipleOfPrecision: 6,
  code: { optimize: false, regExp: Object.assign((source: string) => compilePattern(source), { code: 'pattern' }) },
};

/**
 * The returned function lists what is wrong with a value, and never changes it. A value that cannot be checked in
 * bounded time counts as wrong. Throws `invalid_contract` for a schema that cannot be used.
 */
export function compileSchema(schema: JsonSchema): Validator {
  let validate: ValidateFunction | undefined = compile(schema);
  const guarded = MAY_RUN_LONG.test(JSON.stringify(schema));
  return (value) => {
    validate ??= compile(schema);
    const check = validate;
    try {
      const valid = guarded ? withinBudget(BUDGET_MS, () => check(value)) : check(value);
      if (valid !== undefined) return valid ? [] : problemsOf(check.errors ?? []);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return [{ path: '', message: 'is nested too deeply to check' }];
    }
    // An interrupted match may have left its cache half written.
    validate = undefined;
    return [{ path: '', message: 'took too long to check against its schema; try a shorter or simpler value' }];
  };
}

function compile(schema: JsonSchema): ValidateFunction {
  if (!isRecord(schema)) throw new FoyerError('invalid_contract', 'A schema must be an object.');
  try {
    const dialect = dialectOf(schema);
    // One instance for each schema, so that no `$id` is shared between contracts or tenants.
    const ajv = new ENGINES[dialect](OPTIONS);
    formats.default(ajv, { keywords: false });
    return ajv.compile(inDialect(schema, dialect));
  } catch (cause) {
    const reason =
      cause instanceof MissingRefError
        ? `its $ref "${cause.missingRef}" is not inside the schema, and other files and hosts are never read`
        : messageOf(cause);
    throw new FoyerError('invalid_contract', `The schema cannot be used: ${reason}.`, { cause });
  }
}
