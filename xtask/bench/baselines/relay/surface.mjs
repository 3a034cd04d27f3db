// Stands in for browsers: opens surfaces that acknowledge every action at once.
// Usage: node surface.mjs <address> <count>. Prints the count once each has had its first action.
import { WebSocket } from "ws";

const [address, count] = process.argv.slice(2);

/** @param {(value?: never) => void} ready */
function connect(ready) {
  const socket = new WebSocket(address, { perMessageDeflate: false });
  /** @param {object} event */
  const send = (event) => socket.send(JSON.stringify({ ...event, timestamp: Date.now() }));
  socket.on("open", () => send({ type: "event:shell_ready" }));
  socket.on("close", () => process.exit());
  socket.on("message", (data) => {
    /** @type {{type: string, actionId?: string}} */
    const { type, actionId } = JSON.parse(data.toString());
    if (actionId) {
      send({ type: "event:action_completed", completedActionId: actionId, status: "completed" });
    }
    if (type === "action:spawn") ready();
  });
}

for (let opened = 0; opened < Number(count); opened++) await new Promise(connect);
console.log(count);
