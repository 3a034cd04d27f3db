// What the tests of the chrome share: ways to find its parts, and servers to stand in for others.
import { once } from "node:events";
import { createServer } from "node:http";

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const field = (within, name) => within.getByLabel(name, { exact: true });
export const sees = (within, text) => within.getByText(text).first().waitFor();
export const windowOf = (page, name) => page.getByRole("region", { name, exact: true });

/** Performs an action that no tool makes, as an Entity on a bridge can. */
export const perform = (page, type, fields) =>
  page.evaluate((action) => spatial.link.act(action), { type: `action:${type}`, ...fields });

/** An HTTP server on this machine, until the test ends. */
export async function listen(t, handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  return Object.assign(server, { port, url: `http://127.0.0.1:${port}` });
}
