// Reads a JSON array of packages as text, and gives each one's id and its compact form with that id.

import { createHash } from "node:crypto";
import { json } from "node:stream/consumers";

const seal = (text) => {
  const { protocol, root, world, assets } = JSON.parse(text);
  const content = JSON.stringify({ protocol, root, world, assets });
  const id = createHash("sha256").update(content).digest("hex");
  return [id, JSON.stringify({ protocol, id, root, world, assets })];
};

console.log(JSON.stringify((await json(process.stdin)).map(seal)));
