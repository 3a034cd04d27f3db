// Runs the quickstart's loop through an official MCP client, and prints each result on a line.
// Usage: node clients.mjs <old|new> stdio <command> <argument>…
//        node clients.mjs <old|new> http <url> <token>
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const require = createRequire(new URL("../../../../xtask/package.json", import.meta.url));
const [line, transport, target, ...rest] = process.argv.slice(2);

const modules = {
  old: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"],
  new: ["client", "client/stdio"],
}[line];
const { Client, StdioClientTransport, StreamableHTTPClientTransport } = Object.assign(
  {},
  ...modules.map((name) => require(`@modelcontextprotocol/${name}`)),
);

// Left to itself, the new line would speak the old protocol too.
const options = line === "new" ? { versionNegotiation: { mode: "auto" } } : {};
const client = new Client({ name: "test", version: "1" }, options);
client.onerror = (error) => assert.fail(error);
await client.connect(
  transport === "stdio"
    ? new StdioClientTransport({ command: target, args: rest, env: process.env })
    : new StreamableHTTPClientTransport(new URL(target), {
        requestInit: { headers: { Authorization: `Bearer ${rest[0]}` } },
      }),
);
if (line === "new") assert.equal(client.getProtocolEra(), "modern");
assert.match(client.getInstructions(), /build, see, measure, fix/);
const { tools } = await client.listTools();

const progress = [];
async function call(name, args) {
  assert(tools.some((tool) => tool.name === name));
  const params = { name, arguments: args };
  const watch = { onprogress: ({ message }) => progress.push(message) };
  const result = await (line === "old"
    ? client.callTool(params, undefined, watch)
    : client.callTool(params, watch));
  const outcome = JSON.parse(result.content[0].text);
  // On a busy machine, any job may outlast its call.
  if (outcome.status === "accepted") return call("ar_blender", COLLECT);
  console.log(JSON.stringify(result));
  return outcome.result;
}

const COLLECT = { command: "status", payload: { project_id: "sword", wait: 25 } };
const blender = (command, payload) =>
  call("ar_blender", { command, payload: { project_id: "sword", ...payload } });

const FORGE = `
steel = bpy.data.materials.new("Steel")
steel.use_nodes = True
colour = steel.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
colour.default_value = (0, 0, 1, 1)
for name, z, scale in [("Blade", 0.6, (0.08, 0.04, 0.4)), ("Guard", 0.2, (0.2, 0.05, 0.03))]:
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, z), scale=scale)
    bpy.context.object.name = name
bpy.data.objects["Blade"].data.materials.append(steel)
`;

await blender("create", { name: "Sword" });
await blender("execute", { source: FORGE });
await blender("render", { options: { size: 256, samples: 1 } });
const world = await call("ar_world", { command: "observe", payload: { tag: "blender" } });
const views = ["front", "right", "perspective"];
const look = { options: { target: world.entities[0].id, views, isolate: true, size: 256 } };
await call("ar_request_capture", look);
await blender("execute", { source: "colour.default_value = (1, 0, 0, 1)" });
await call("ar_request_capture", look);
assert(progress.some((message) => message.includes("sword")));

// Closing aborts the client's own streams, which it reports as errors.
client.onerror = undefined;
await client.close();
