import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { eventually, serve, shot, until, watch } from "./harness.mjs";
import { button, field, listen, sees } from "./ui.mjs";

/** A model behind the Chat Completions API, whose every answer the test writes. */
async function model(t) {
  const asked = [];
  const { url } = await listen(t, async (request, response) => {
    asked.push({ heard: JSON.stringify((await json(request)).messages), response });
  });
  const next = async () => {
    const { heard, response } = await eventually(() => asked.shift());
    response.setHeader("Content-Type", "text/event-stream");
    const write = (delta, finish_reason = null) => {
      const choices = [{ index: 0, delta, finish_reason }];
      response.write(`data: ${JSON.stringify({ id: "1", model: "m", choices })}\n\n`);
    };
    const end = (delta, reason) => {
      write(delta);
      write({}, reason);
      response.end("data: [DONE]\n\n");
    };
    return {
      heard,
      response,
      begin: (content) => write({ role: "assistant", content }),
      say: (content) => end({ content }, "stop"),
      call(name, input) {
        const call = { name, arguments: JSON.stringify(input) };
        end(
          { tool_calls: [{ index: 0, id: name, type: "function", function: call }] },
          "tool_calls",
        );
      },
    };
  };
  return { next, flags: ["--api", "chat", "--model", "m", "--base-url", `${url}/v1`] };
}

function fakeDictation() {
  globalThis.SpeechRecognition = class {
    start() {
      globalThis.recognition = this;
    }
    abort() {
      this.onend();
    }
  };
}

test("talking to a model", async (t) => {
  const { next, flags } = await model(t);
  const server = await serve({ flags, variables: { OPENAI_API_KEY: "none" } });
  const page = await watch(t, server, { prepare: (it) => it.addInitScript(fakeDictation) });
  const [box, log] = [field(page, "Message"), page.getByRole("log")];
  const say = async (text) => {
    await box.fill(text);
    await box.press("Enter");
    return next();
  };

  await t.test("the feed has the words, the calls, a request to see and the picture", async () => {
    await sees(page, "Ask for something");
    await button(page, "Activity").click();
    await box.fill("Make me a golden ball");
    await button(page, "Send").click();
    const first = await next();
    assert.match(first.heard, /Make me a golden ball/);
    const ball = {
      id: "ball",
      geometry: { shape: "sphere" },
      material: { color: "#ffc46b" },
      transform: { position: [-0.7, 0.5, 0] },
    };
    const operations = [{ op: "entity.create", entity: ball }];
    first.call("ar_world", { command: "apply", payload: { requestId: "a", operations } });
    const look = { options: { target: "ball", views: ["front", "top"], size: 256 } };
    (await next()).call("ar_request_capture", look);
    await sees(page, "asks to see");
    await shot(page, "talk-request");
    await button(page, "Allow").click();
    await page.getByRole("button", { name: "View sharing", pressed: true }).waitFor();
    (await next()).call("ar_request_capture", look);
    await sees(page, "took a look");

    const answer = await next();
    answer.begin("Here is **your ball**, ");
    await sees(log.locator("strong"), "your ball");
    await sees(page.locator(".caption"), "Here is");
    await shot(page, "talk-feed");
    answer.say("in gold.");
    await sees(log, "in gold.");
    await log.getByText("Edit the world").click();
    await sees(log, '"op": "entity.create"');
    await shot(page, "talk-arguments");
  });

  await t.test("a picture is enlarged, and Esc closes it without stopping anything", async () => {
    await log.locator("button img").first().click();
    await eventually(() => page.locator("dialog img").evaluate((it) => it.naturalWidth >= 256));
    await shot(page, "talk-picture");
    await page.keyboard.press("Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    assert.equal((await server.world("observe")).paused, false);
  });

  await t.test("words about the view go with it only while sharing is on", async () => {
    const pictures = ({ heard }) => heard.slice(heard.lastIndexOf("Seen.")).match(/data:image/g);
    (await say("Hello")).say("Seen.");
    await sees(log, "Seen.");
    const shared = await say("Take a LOOK at my tower");
    assert.equal(pictures(shared).length, 1);
    shared.say("Seen.");
    await log.getByText("Seen.").nth(1).waitFor();
    await button(page, "View sharing").click();
    await page.getByRole("button", { name: "View sharing", pressed: false }).waitFor();
    const unshared = await say("Take a look again");
    assert.equal(pictures(unshared), null);
    unshared.call("ar_request_capture", {});
    await button(page, "Not now").click();
    await until(page, () => !spatial.state.sharing.value.requested);
    (await next()).say("As you wish.");
    await sees(log, "As you wish.");
  });

  await t.test("Stop and Esc each end a turn, and pause the world", async () => {
    for (const stop of [() => button(page, "Stop").click(), () => page.keyboard.press("Escape")]) {
      const { response } = await say("Think hard");
      await sees(page.getByRole("banner"), "Thinking");
      await stop();
      await eventually(() => response.closed);
      await button(page, "Resume the world").click();
    }
  });

  await t.test("a model's fault is shown", async () => {
    await button(page, "Close the activity").click();
    const { response } = await say("Again");
    response.writeHead(401).end('{"error": {"message": "That key is wrong."}}');
    await page.getByRole("alert").waitFor();
    await shot(page, "talk-fault");
    await button(page, "Dismiss").click();
    await button(page, "Activity").click();
    await log.locator(".fault").waitFor();
  });

  await t.test("dictation adds to what was typed, and says why it failed", async () => {
    await box.fill("Make it");
    await button(page, "Dictate").click();
    await page.evaluate(() => recognition.onresult({ results: [[{ transcript: "red" }]] }));
    assert.equal(await box.inputValue(), "Make it red");
    await page.evaluate(() => recognition.onerror({ error: "not-allowed" }));
    await sees(page, "Dictation needs the microphone");
  });
});
