import { Ajv, MissingRefError, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { FoyerError, messageOf, type Problem } from '../../../shared/errors.js';
import { isRecord, type Json, type JsonSchema } from '../../../shared/json.js';
import { withinCpuTime } from './budget.js';
import { dialectOf, inDialect } from './dialects.js';
import { readNumbers } from './number-readings.js';
import { compilePattern } from './patterns.js';
import { problemsOf } from './problems.js';
import { addUniqueItems } from './unique-items.js';

export type Validator = (value: unknown) => Problem[];

export interface Verdict {
  problems: Problem[];
  /** JSON Pointers to the strings of digits that were taken for long numbers. */
  numbers: string[];
}

/** `seenAsNumbers` is a list from `unmarked`. */
export type Judge = (value: Json, seenAsNumbers?: string[]) => Verdict;

const BUDGET_MS = 400;
/** Without these keywords, the work is bounded by the size of the schema times the size of the value. */
export const MAY_RUN_LONG = /"(pattern|patternProperties|format|uniqueItems|\$ref|\$dynamicRef|\$recursiveRef)":/;
const MAX_ROUNDED = 20;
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
  passContext: true,
  // 19.99 is a multiple of 0.01, though not in floating point.
  multipleOfPrecision: 6,
  code: { optimize: false, regExp: Object.assign((source: string) => compilePattern(source), { code: 'pattern' }) },
};

/**
 * The returned function lists what is wrong with a value, and never changes it. A value that cannot be checked in
 * bounded time counts as wrong. Throws `invalid_contract` for a schema that cannot be used.
 */
export function compileSchema(schema: JsonSchema): Validator {
  const judge = boundedJudge(schema);
  // What is not JSON has no long numbers in it, and fails the schema's types like anything else.
  return (value) => judge(value as Json).problems;
}

/** A judge that gives up on a value once it has computed for `BUDGET_MS`. */
export function boundedJudge(schema: JsonSchema): Judge {
  let judge: Judge | undefined = compileJudge(schema);
  return (value, seenAsNumbers) => {
    judge ??= compileJudge(schema);
    const verdict = withinCpuTime(BUDGET_MS, judge.bind(undefined, value, seenAsNumbers));
    // An interrupted match may have left its cache half written.
    if (!verdict) judge = undefined;
    return verdict ?? refusal('took too long to check against its schema; try a shorter or simpler value');
  };
}

/** A judge with no limit on its time. */
export function compileJudge(schema: JsonSchema): Judge {
  const validate = compile(schema);
  return (value, seenAsNumbers = []) => {
    try {
      const { errors, numbers, rounded } = readNumbers(value, seenAsNumbers, (reading) =>
        validate.call({ exact: value }, reading) ? [] : (validate.errors ?? []),
      );
      return { problems: [...rounded.slice(0, MAX_ROUNDED), ...problemsOf(errors)], numbers };
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return refusal('is nested too deeply to check');
    }
  };
}

function refusal(message: string): Verdict {
  return { problems: [{ path: '', message }], numbers: [] };
}

function compile(schema: JsonSchema): ValidateFunction {
  if (!isRecord(schema)) throw new FoyerError('invalid_contract', 'A schema must be an object.');
  try {
    const dialect = dialectOf(schema);
    // One instance for each schema, so that no `$id` is shared between contracts or tenants.
    const ajv = new ENGINES[dialect](OPTIONS);
    formats.default(ajv, { keywords: false });
    addUniqueItems(ajv);
    return ajv.compile(inDialect(schema, dialect));
  } catch (cause) {
    const reason =
      cause instanceof MissingRefError
        ? `its $ref "${cause.missingRef}" is not inside the schema, and other files and hosts are never read`
        : messageOf(cause);
    throw new FoyerError('invalid_contract', `The schema cannot be used: ${reason}.`, { cause });
  }
}
