import type { ErrorObject } from 'ajv';
import type { Problem } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import { stepsOf } from './pointer.js';

const MAX_PROBLEMS = 20;

const TYPES: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

const FORMATS: Record<string, string> = {
  date: 'a date such as 2030-01-31',
  time: 'a time with its offset, such as 14:30:00Z',
  'date-time': 'a date and time with its offset, such as 2030-01-31T14:30:00Z',
  duration: 'a duration such as PT1H30M',
  email: 'an email address',
  uri: 'a full address such as https://example.com/page',
  url: 'a full address such as https://example.com/page',
  uuid: 'a UUID',
  byte: 'base64 text',
};

/** Each message completes a sentence that starts with the value's name, and never repeats the value. */
export function problemsOf(errors: ErrorObject[]): Problem[] {
  const problems = new Map<string, Problem>();
  for (const problem of foldAlternatives(errors.slice(0, 500))) {
    problems.set(`${problem.path} ${problem.message}`, problem);
  }
  return [...problems.values()].slice(0, MAX_PROBLEMS);
}

/** Ajv lists why each branch of an `anyOf` failed, as if all had to be put right. This makes them one choice. */
function foldAlternatives(errors: ErrorObject[]): Problem[] {
  let open: { error: ErrorObject; problem: Problem }[] = [];
  for (const error of errors) {
    if (error.keyword === 'if' || error.keyword === 'propertyNames') continue;
    const problem = { path: pathOf(error), message: messageFor(error) };
    if (error.keyword === 'anyOf' || error.keyword === 'oneOf') {
      const inside = open.filter(
        ({ error: other }) =>
          other.schemaPath.startsWith(`${error.schemaPath}/`) &&
          `${other.instancePath}/`.startsWith(`${error.instancePath}/`),
      );
      open = open.filter((entry) => !inside.includes(entry));
      const branches = new Map<string, Problem[]>();
      for (const entry of inside) {
        if (entry.error.keyword === 'type' && entry.error.params.type === 'null') continue;
        const branch = entry.error.schemaPath.slice(error.schemaPath.length).split('/')[1] ?? '';
        branches.set(branch, [...(branches.get(branch) ?? []), entry.problem]);
      }
      if (!error.params.passingSchemas && Array.isArray(error.schema)) {
        const choices = error.schema.filter((branch) => !isRecord(branch) || branch.type !== 'null').length;
        if (choices === 1) {
          open.push(...[...branches.values()].flat().map((only) => ({ error, problem: only })));
          continue;
        }
        if (branches.size === choices) problem.message = eitherOf([...branches.values()], problem.path);
      }
    }
    open.push({ error, problem });
  }
  return open.map(({ problem }) => problem);
}

function eitherOf(branches: Problem[][], parent: string): string {
  const phrase = ({ path, message }: Problem): string =>
    path === parent ? message : `"${path.slice(parent ? parent.length + 1 : 0)}" ${message}`;
  const choices = new Set(branches.map((problems) => problems.map(phrase).join(' and ')));
  return shorten(`must fit one of these: ${[...choices].join('; or ')}`, 600);
}

function pathOf({ instancePath, params, propertyName }: ErrorObject): string {
  const steps = stepsOf(instancePath);
  const last = params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty ?? propertyName;
  return (last === undefined ? steps : [...steps, last]).join('.');
}

function messageFor({ keyword, params, message, parentSchema }: ErrorObject): string {
  const count = (noun: string): string => `${params.limit} ${noun}${params.limit === 1 ? '' : 's'}`;
  switch (keyword) {
    case 'required':
      return 'is required';
    case 'dependencies':
    case 'dependentRequired':
      return `is required when "${params.property}" is given`;
    case 'additionalProperties':
    case 'unevaluatedProperties': {
      const known = Object.keys(parentSchema?.properties ?? {});
      return known.length > 0 ? `is not a known field; the fields are ${listOf(known)}` : 'is not a known field';
    }
    case 'type':
      return `must be ${[params.type]
        .flat()
        .map((type: string) => TYPES[type] ?? type)
        .join(' or ')}`;
    case 'enum':
      return `must be one of ${listOf(params.allowedValues)}`;
    case 'const':
      return `must be ${listOf([params.allowedValue])}`;
    case 'format':
      return `must be ${FORMATS[params.format] ?? `in the ${params.format} format`}`;
    case 'pattern':
      return `must match the pattern ${shorten(params.pattern, 200)}`;
    case 'minimum':
      return `must be at least ${params.limit}`;
    case 'maximum':
      return `must be at most ${params.limit}`;
    case 'exclusiveMinimum':
      return `must be more than ${params.limit}`;
    case 'exclusiveMaximum':
      return `must be less than ${params.limit}`;
    case 'minLength':
      return params.limit === 1 ? 'must not be empty' : `must have at least ${count('character')}`;
    case 'maxLength':
      return `must have at most ${count('character')}`;
    case 'minItems':
      return `must have at least ${count('item')}`;
    case 'maxItems':
    case 'items':
    case 'additionalItems':
      return `must have at most ${count('item')}`;
    case 'uniqueItems':
      return 'must not list the same item twice';
    case 'anyOf':
    case 'oneOf':
      return params.passingSchemas
        ? 'fits several of the allowed forms, and must fit only one'
        : 'fits none of the allowed forms';
    case 'not':
    case 'false schema':
      return 'is not allowed';
    default:
      return message ?? 'is not valid';
  }
}

function listOf(values: unknown[]): string {
  return shorten(values.map((value) => JSON.stringify(value)).join(', '), 500);
}
