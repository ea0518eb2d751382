type Schema = Record<string, unknown>;

/**
 * A server such as llama.cpp turns each tool's schema into a grammar, and refuses the whole request over one pattern or
 * bound that it cannot express. The tool checks its arguments anyway, and tells the model what to mend.
 */
const CONSTRAINTS = new Set([
  "pattern",
  "format",
  "minLength",
  "maxLength",
  "maxItems",
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
]);
/** Keywords whose value maps names, which may be any word, to schemas. */
const NAMED = new Set(["properties", "$defs", "definitions"]);
/** Keywords whose value is data. */
const LITERAL = new Set(["const", "default", "enum", "examples"]);

const isObject = (value: unknown): value is Schema => typeof value === "object" && value !== null;

function plainValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plainValue);
  return isObject(value) ? plainSchema(value) : value;
}

/** The schema's shape, types and descriptions alone. */
export function plainSchema(schema: Schema): Schema {
  const kept = Object.entries(schema).filter(([keyword]) => !CONSTRAINTS.has(keyword));
  return Object.fromEntries(
    kept.map(([keyword, value]) => {
      if (LITERAL.has(keyword)) return [keyword, value];
      if (!NAMED.has(keyword) || !isObject(value)) return [keyword, plainValue(value)];
      return [keyword, Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, plainValue(inner)]))];
    }),
  );
}
