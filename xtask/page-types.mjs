// Turns a JSON Schema on stdin into TypeScript on stdout.
import { json } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

const options = {
  additionalProperties: false,
  bannerComment: "// Generated from the Rust types by `cargo xtask codegen`.",
  maxItems: 4,
  format: false,
};
process.stdout.write(await compile(await json(process.stdin), "Wire", options));
