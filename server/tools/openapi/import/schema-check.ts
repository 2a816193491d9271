import { Ajv2020 } from 'ajv/dist/2020.js';
import type { JsonSchema } from '../../../../shared/json.js';
import { compileSchema } from '../../../platform/schemas/validator.js';

/** What the meta-schema accepts and the compiler may not. */
const NEEDS_COMPILING = /"enum":\[\]|"patternProperties":/;

/**
 * Returns a function that throws for a converted schema that would not compile. Compiling thousands takes seconds,
 * so it is spared for those that fit the meta-schema: the converter has vouched for their references and patterns.
 */
export function schemaCheck(): (schema: JsonSchema) => void {
  const ajv = new Ajv2020({ strict: false, validateFormats: false, logger: false });
  return (schema) => {
    if (ajv.validateSchema(schema) !== true || NEEDS_COMPILING.test(JSON.stringify(schema))) compileSchema(schema);
  };
}
