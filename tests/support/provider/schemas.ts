import { demand, type JsonSchema } from './protocol.ts';

function nodesOf(schema: JsonSchema): JsonSchema[] {
  const named = Object.values<JsonSchema>({ ...schema.properties, ...schema.$defs, ...schema.definitions });
  const children = [named, schema.items ?? [], schema.anyOf ?? [], schema.oneOf ?? [], schema.prefixItems ?? []].flat();
  return [schema, ...children.flatMap(nodesOf)];
}

export const fieldsOf = (schema: JsonSchema) => nodesOf(schema).flatMap((node) => Object.keys(node.properties ?? {}));

export function checkOpenAiSchema(schema: JsonSchema) {
  demand(schema.type === 'object', "Invalid schema: the root must have type 'object'.");
  for (const node of nodesOf(schema)) {
    demand(!node.oneOf && !node.allOf, "Invalid schema: 'oneOf' and 'allOf' are not permitted.");
    if (node.type !== 'object') continue;
    demand(node.additionalProperties === false, "Invalid schema: 'additionalProperties' must be false.");
    const missing = Object.keys(node.properties ?? {}).find((name) => !node.required?.includes(name));
    demand(!missing, `Invalid schema: 'required' must list every property. Missing '${missing}'.`);
  }
}

export function checkAnthropicSchema(schema: JsonSchema) {
  for (const node of nodesOf(schema)) {
    const bound = ['minimum', 'maximum', 'minLength', 'maxLength', 'maxItems', 'oneOf'].find((word) => word in node);
    demand(!bound && !(node.minItems > 1), `output_config.format.schema: '${bound ?? 'minItems'}' is not supported.`);
    demand(node.type !== 'object' || node.additionalProperties === false, "'additionalProperties' must be false.");
  }
}

export function checkGeminiSchema(schema: JsonSchema) {
  for (const node of nodesOf(schema)) {
    const unlisted = ['$schema', 'const', 'pattern', 'minLength', 'maxLength', 'allOf'].find((word) => word in node);
    demand(!unlisted, `response_json_schema: '${unlisted}' is not supported.`);
  }
}

/** Anthropic's SDK moves bounds into the description, where a model would read them. */
function boundOf(schema: JsonSchema, word: string): number | undefined {
  const bound = schema[word] ?? new RegExp(`\\b${word}: (-?[\\d.]+)`).exec(schema.description ?? '')?.[1];
  return bound === undefined || Math.abs(Number(bound)) > 1e15 ? undefined : Number(bound);
}

/** A small value that satisfies the schema: the first of any choice, and the least of any range. */
export function instanceOf(schema: JsonSchema, root = schema): any {
  if (schema.$ref) {
    const steps: string[] = schema.$ref.split('/').slice(1);
    return instanceOf(
      steps.reduce((node, step) => node[step], root),
      root,
    );
  }
  if ('const' in schema) return schema.const;
  if (schema.enum) return schema.enum[0];
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return instanceOf(choices[0], root);
  switch (String([schema.type].flat()[0]).toLowerCase()) {
    case 'object':
      return Object.fromEntries(
        Object.entries<JsonSchema>(schema.properties ?? {}).map(([name, node]) => [name, instanceOf(node, root)]),
      );
    case 'array': {
      const length = Math.min(boundOf(schema, 'minItems') || 1, boundOf(schema, 'maxItems') ?? Infinity);
      return Array.from({ length }, () => instanceOf(schema.items ?? {}, root));
    }
    case 'integer':
    case 'number':
      return boundOf(schema, 'minimum') ?? Math.min(1, boundOf(schema, 'maximum') ?? 1);
    case 'boolean':
      return true;
    case 'null':
      return null;
    default:
      return 'loopback'.padEnd(boundOf(schema, 'minLength') ?? 0, '.').slice(0, boundOf(schema, 'maxLength'));
  }
}
