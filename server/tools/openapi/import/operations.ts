import { isRecord } from '../../../../shared/json.js';
import { mediaKind } from '../binding.js';
import { type ApiDocument, fieldsOf, isTrue, listOf, textOf, textsOf, Unusable } from './document.js';
import type { Fields } from './parse.js';

const METHODS = new Set(['get', 'head', 'post', 'put', 'patch', 'delete', 'options', 'trace']);

export interface Operation {
  /** In capitals. */
  method: string;
  path: string;
  fields: Fields;
  pathItem: Fields;
}

/** The parts of an operation that differ between versions, in OpenAPI 3's form. */
export interface Signature {
  parameters: Fields[];
  requestBody?: Fields;
  /** The first successful response's media types. */
  responseContent: Fields;
}

export function operationsOf(document: ApiDocument, unusable: (where: string, error: unknown) => void): Operation[] {
  return Object.entries(fieldsOf(document.root.paths)).flatMap(([path, item]) => {
    if (path.startsWith('x-')) return [];
    try {
      const pathItem = document.resolve(item);
      return Object.entries(pathItem).flatMap(([key, fields]) => {
        if (!METHODS.has(key.toLowerCase())) return [];
        const method = key.toUpperCase();
        if (isRecord(fields)) return [{ method, path, fields, pathItem }];
        unusable(`${method} ${path}`, new Unusable('it is not an object'));
        return [];
      });
    } catch (error) {
      unusable(path, error);
      return [];
    }
  });
}

export function signatureOf(document: ApiDocument, { fields, pathItem }: Operation): Signature {
  if (fields.$ref !== undefined) {
    document.at(String(fields.$ref));
    throw new Unusable('an operation cannot be a $ref');
  }
  const byIdentity = new Map<string, Fields>();
  for (const list of [pathItem.parameters, fields.parameters]) {
    if (list && !Array.isArray(list)) throw new Unusable('its "parameters" is not a list');
    for (const entry of listOf(list)) {
      const parameter = document.resolve(entry);
      const name = textOf(parameter.name);
      if (!name) throw new Unusable('one of its parameters has no name');
      byIdentity.set(`${parameter.in} ${parameter.in === 'header' ? name.toLowerCase() : name}`, {
        ...parameter,
        name,
      });
    }
  }
  const parameters = [...byIdentity.values()];
  const response = successOf(document, fieldsOf(fields.responses));
  if (document.version === '2.0') return fromSwagger({ ...document.root, ...fields }, parameters, response);
  const requestBody = fields.requestBody ? document.resolve(fields.requestBody) : undefined;
  return { parameters, requestBody, responseContent: fieldsOf(response.content) };
}

function successOf(document: ApiDocument, responses: Fields): Fields {
  try {
    return document.resolve(Object.entries(responses).find(([status]) => status.startsWith('2'))?.[1]);
  } catch {
    // A call needs no description of its response, and the document's bad references are reported as a whole.
    return {};
  }
}

function fromSwagger({ consumes, produces }: Fields, all: Fields[], response: Fields): Signature {
  const content = (types: unknown, schema: unknown): Fields => {
    const declared = textsOf(types);
    return Object.fromEntries((declared.length ? declared : ['application/json']).map((type) => [type, { schema }]));
  };
  const parameters = all.filter((each) => each.in !== 'body' && each.in !== 'formData').map(swaggerParameter);
  const responseContent = content(produces, response.schema);
  const body = all.find((each) => each.in === 'body');
  if (body) return { parameters, responseContent, requestBody: { ...body, content: content(consumes, body.schema) } };

  const form = all.filter((each) => each.in === 'formData').map(swaggerParameter);
  if (form.length === 0) return { parameters, responseContent };
  const kinds = textsOf(consumes).map(mediaKind);
  const multipart =
    form.some((each) => each.type === 'file') || (kinds.includes('multipart') && !kinds.includes('form'));
  const required = form.filter((each) => isTrue(each.required)).map((each) => each.name);
  const properties = form.map((each) => [each.name, { description: each.description, ...fieldsOf(each.schema) }]);
  const media = {
    schema: { type: 'object', properties: Object.fromEntries(properties), required },
    encoding: Object.fromEntries(form.map(({ name, style, explode }) => [name, { style, explode }])),
  };
  const mediaType = multipart ? 'multipart/form-data' : 'application/x-www-form-urlencoded';
  return {
    parameters,
    responseContent,
    requestBody: { required: required.length > 0, content: { [mediaType]: media } },
  };
}

const COLLECTION_STYLES: Fields = { ssv: 'spaceDelimited', pipes: 'pipeDelimited', tsv: 'tabDelimited' };

function swaggerParameter(parameter: Fields): Fields {
  const { name, in: place, required, description, collectionFormat, allowEmptyValue, ...schema } = parameter;
  const list = schema.type === 'array' && {
    style: COLLECTION_STYLES[String(collectionFormat)],
    explode: collectionFormat === 'multi',
  };
  return { ...parameter, schema: parameter.schema ?? schema, ...list };
}
