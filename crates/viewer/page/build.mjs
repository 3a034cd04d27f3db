// Bundles the page. Usage: node build.mjs <sources> <output>
// Every file is written gzipped, as it is served.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const [sources, output] = process.argv.slice(2);
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

const { outputFiles } = await build({
  entryPoints: ["main.ts", "index.html", "sandbox.html", "icon.svg"].map((it) => join(sources, it)),
  loader: { ".html": "copy", ".svg": "copy" },
  nodePaths: [beside("node_modules")],
  tsconfig: beside("tsconfig.json"),
  outdir: output,
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "eof",
  write: false,
});

await rm(output, { recursive: true, force: true });
await mkdir(output, { recursive: true });
for (const { path, contents } of outputFiles) {
  await writeFile(join(output, `${basename(path)}.gz`), gzipSync(contents, { level: 9 }));
}
