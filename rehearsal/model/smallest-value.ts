import { isObject, type JsonObject } from '../../domain/common/json.js';

/** The smallest value that a JSON Schema allows. It follows no `$ref` and meets no `pattern`. */
export function smallestValue(schema: unknown): unknown {
  if (!isObject(schema)) return null;
  if ('const' in schema) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum[0];
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return smallestValue(choices[0]);
  switch ([schema.type].flat()[0]) {
    case 'object':
      return smallestObject(schema);
    case 'array':
      return Array.from({ length: Number(schema.minItems ?? 0) }, () => smallestValue(schema.items));
    case 'string':
      return '-'.repeat(Number(schema.minLength ?? 0));
    case 'integer':
    case 'number':
      return schema.minimum ?? 0;
    case 'boolean':
      return false;
    default:
      return null;
  }
}

function smallestObject({ required, properties }: JsonObject): object {
  const names = Array.isArray(required) ? required.map(String) : [];
  return Object.fromEntries(names.map((name) => [name, smallestValue(isObject(properties) ? properties[name] : null)]));
}
