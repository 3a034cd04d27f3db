// The middle hop: routes JSON between the agent and the surface that owns each session.
// Usage: node gateway.mjs <the agent's port>. Prints its own port once it listens.
import { once } from "node:events";
import { WebSocket, WebSocketServer } from "ws";

const bridge = new WebSocket(`ws://127.0.0.1:${process.argv[2]}/`, { perMessageDeflate: false });
await once(bridge, "open");

/** @type {Map<string, WebSocket>} */
const surfaces = new Map();
let sessions = 0;

bridge.on("close", () => process.exit());
bridge.on("message", (data) => {
  /** @type {{sessionId: string}} */
  const action = JSON.parse(data.toString());
  surfaces.get(action.sessionId)?.send(JSON.stringify(action));
});

const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
server.on("connection", (socket) => {
  const sessionId = `s${sessions++}`;
  surfaces.set(sessionId, socket);
  socket.on("message", (data) => {
    bridge.send(JSON.stringify({ ...JSON.parse(data.toString()), sessionId }));
  });
  socket.on("close", () => surfaces.delete(sessionId));
});
await once(server, "listening");
console.log(/** @type {import("node:net").AddressInfo} */ (server.address()).port);
