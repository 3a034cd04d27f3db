// A person types to a model, watches it answer and build, and stops it. A provider moves its body.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { figure } from "./figures.mjs";
import { eventually, inStep, placeOf, serve, shot, until, watch } from "./harness.mjs";
import { rehearse } from "./rehearsal.mjs";

const KEY = "sk-test-4f9c1b7e2d";

/** Serves `answer` on loopback until the test ends, and gives its address. */
async function listen(t, answer) {
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Chat Completions on loopback. The test writes each reply, piece by piece. */
async function provider(t) {
  const waiting = [];
  const url = await listen(t, async (request, response) => {
    const body = await json(request);
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    const send = (delta, finish_reason = null) =>
      response.write(
        `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
      );
    waiting.push({
      body,
      closed: once(response, "close"),
      say: (content) => send({ content }),
      end(name, args) {
        const call = {
          index: 0,
          id: "call_1",
          function: { name, arguments: JSON.stringify(args) },
        };
        send(name ? { tool_calls: [call] } : {}, name ? "tool_calls" : "stop");
        response.end("data: [DONE]\n\n");
      },
    });
  });
  return { url: `${url}/v1`, next: () => eventually(() => waiting.shift()) };
}

test("a reply streams in, its object appears, and a second turn stops midway", async (t) => {
  const model = await provider(t);
  const server = await serve({
    flags: ["--api", "chat", "--model", "test-model", "--base-url", model.url],
    variables: { OPENAI_API_KEY: KEY },
  });
  const frames = [];
  const page = await watch(t, server, {
    viewport: { width: 640, height: 400 },
    prepare: (it) =>
      it.on("websocket", (socket) => socket.on("framereceived", (f) => frames.push(f.payload))),
  });
  const caption = (hasText) => page.locator(".caption", { hasText });
  const type = async (text) => {
    await page.getByLabel("Message").fill(text);
    await page.keyboard.press("Enter");
    return model.next();
  };

  const first = await type("Make a ball");
  first.say("One ball, ");
  await caption("One ball,").waitFor();
  first.say("coming up");
  await caption("One ball, coming up").waitFor();
  const transform = { position: [0.8, 0.3, 0] };
  const entity = { id: "ball", geometry: { shape: "sphere" }, transform };
  const operations = [{ op: "entity.create", entity }];
  first.end("ar_world", { command: "apply", payload: { requestId: "1", operations } });
  const second = await model.next();
  await inStep(page, server);
  assert.equal((await placeOf(page, "ball"))[0].toFixed(1), "0.8");
  second.say("There it is");
  second.end();
  await caption("There it is").waitFor();
  await shot(page, "agent-answered");

  const story = await type("Tell a story");
  story.say("Once upon");
  await caption("Once upon").waitFor();
  await page.getByRole("button", { name: "Stop", exact: true }).click();
  await story.closed;
  await caption("Once upon").waitFor({ state: "detached" });
  assert(await placeOf(page, "ball"));

  const after = await type("Are you there?");
  const roles = after.body.messages.map(({ role }) => role).join(" ");
  assert.equal(roles, "system user assistant tool assistant user assistant user");
  after.say("Still here");
  after.end();
  await caption("Still here").waitFor();
  await page.getByLabel("Activity").first().click();
  await page.getByText("One ball, coming up").waitFor();
  await shot(page, "agent-stopped");
  assert(frames.length > 0 && !frames.join().includes(KEY));
});

test("a generated motion is fetched from its provider and plays on the built-in body", async (t) => {
  const url = await listen(t, ({ method }, response) => {
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.end(method === "POST" ? JSON.stringify({ url: `${url}/salute.glb` }) : figure());
  });
  const server = await serve({ variables: { NGRAM_AR_MOTION_PROVIDER_URL: url } });
  const page = await rehearse(t, server);
  const height = () => page.evaluate(() => at("leftHand")[1]);
  const resting = await height();
  await server.call("ar_generate_motion", { prompt: "salute", loop: true });
  await until(
    page,
    (low) => {
      pass(0.1);
      return at("leftHand")[1] > low + 0.3;
    },
    resting,
  );
  assert((await height()) > resting + 0.3);
});
