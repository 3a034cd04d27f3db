// Turns a JSON Schema on stdin into TypeScript on stdout.
import { text } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

/** The compiler reads only one of a schema's own fields and those that it takes from others. */
function separate(key, schema) {
  if (key === "properties" || typeof schema !== "object" || !schema) return schema;
  const { properties, required, type, description, ...rest } = schema;
  if (properties && (rest.allOf || rest.oneOf || rest.anyOf)) {
    return { description, allOf: [{ type, properties, required }, ...(rest.allOf ?? [rest])] };
  }
  const isAnything = description && Object.keys(schema).length === 1;
  return isAnything ? { description, tsType: "unknown" } : schema;
}

const options = {
  additionalProperties: false,
  bannerComment: "// Generated from the Rust types by `cargo xtask codegen`.",
  maxItems: 4,
  format: false,
};
process.stdout.write(
  await compile(JSON.parse(await text(process.stdin), separate), "Wire", options),
);
