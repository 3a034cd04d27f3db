// Captions, and what the browser's voice is asked to say.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, serve, until } from "./harness.mjs";
import { act, rehearse } from "./rehearsal.mjs";

/** A machine for tests has no voices, so this one notes what it is asked and goes on until told. */
function listen() {
  const heard = { said: [], cancels: 0, played: [] };
  const voices = [
    { name: "Ada", lang: "en-GB" },
    { name: "Grace", lang: "en-US" },
  ];
  let current;
  globalThis.SpeechSynthesisUtterance = class extends EventTarget {
    constructor(text) {
      super();
      this.text = text;
    }
  };
  Object.assign(speechSynthesis, {
    getVoices: () => voices,
    speak(utterance) {
      current = utterance;
      heard.said.push([utterance.text, utterance.voice?.name, utterance.rate]);
      utterance.dispatchEvent(new Event("start"));
    },
    cancel() {
      current = undefined;
      heard.cancels += 1;
    },
  });
  const finish = () => {
    while (current) {
      const utterance = current;
      current = undefined;
      utterance.dispatchEvent(new Event("end"));
    }
  };
  const [{ play }, { send }] = [HTMLMediaElement.prototype, WebSocket.prototype];
  HTMLMediaElement.prototype.play = function () {
    this.addEventListener("ended", () => heard.played.push(this.src.slice(0, 14)));
    return play.call(this);
  };
  WebSocket.prototype.send = function (message) {
    globalThis.socket = this;
    send.call(this, message);
  };
  Object.assign(globalThis, { heard, finish });
}

/** A twentieth of a second of silence. */
function wav() {
  const file = Buffer.alloc(44 + 800);
  file.write("RIFF....WAVEfmt ....................data");
  const words = { 4: 836, 16: 16, 20: 0x10001, 24: 8000, 28: 16_000, 32: 0x100002, 40: 800 };
  for (const [offset, word] of Object.entries(words)) file.writeUInt32LE(word, Number(offset));
  return file;
}

test("speech", async (t) => {
  const data = folder();
  writeFileSync(join(data, "shell.yaml"), "voice: {voice: Ada, speed: 1.25}");
  const server = await serve({ data });
  const page = await rehearse(t, server, listen);
  const captioned = (text) =>
    until(page, (it) => (document.querySelector(".caption")?.textContent ?? "") === it, text);
  /** Lets the voice finish, and gives all that it has said since the last time. */
  const said = () =>
    page.evaluate(() => {
      finish();
      return heard.said.splice(0);
    });
  const words = async () => (await said()).map(([text]) => text);
  const cancels = () => page.evaluate(() => heard.cancels);
  const stream = (step, rest) =>
    act(page, { type: `action:speak_stream_${step}`, streamId: "s", ...rest });

  await t.test("is captioned as text and said by the sentence, with a moving mouth", async () => {
    await server.call("ar_speak", { text: "Here is <b>a</b> **sword**. It is 1.5 m long." });
    await captioned("Here is <b>a</b> sword.");
    const mouths = () =>
      page.evaluate(() => new Set([0.5, 0.05, 0.05].map((it) => [pass(it), face()][1])).size);
    assert.equal(await mouths(), 3);
    assert.deepEqual(await said(), [
      ["Here is <b>a</b> sword.", "Ada", 1.25],
      ["It is 1.5 m long.", "Ada", 1.25],
    ]);
    await page.evaluate(() => pass(1));
    assert.equal(await mouths(), 1);
    await captioned("");
    await act(page, { type: "action:speak", text: "Me.", voiceConfig: { voice: "grace" } });
    await captioned("Me.");
    assert.deepEqual(await said(), [["Me.", "Grace", 1.25]]);
  });

  await t.test("is said once while it streams, even across a lost connection", async () => {
    await stream("start");
    await stream("delta", { delta: "First this. Then th" });
    await captioned("First this. Then th");
    assert.deepEqual(await words(), ["First this."]);
    const reconnect = async () => {
      await page.evaluate(() => {
        globalThis.before = spatial.state.said.value;
        socket.close();
      });
      await until(page, () => spatial.state.said.value !== before);
    };
    await reconnect();
    await stream("delta", { delta: "at. And the end" });
    await stream("end", { fullText: "First this. Then that. And the end, which is some way off." });
    await until(page, () => spatial.state.said.value.utterance?.text.startsWith("First"));
    await reconnect();
    assert.deepEqual(await words(), ["Then that.", "And the end, which is some way off."]);
  });

  await t.test("is read out when a stream rests, and loses nothing if that goes on", async () => {
    await stream("start");
    await stream("delta", { delta: "It weighs 2." });
    await until(page, () => heard.said.length);
    await stream("delta", { delta: "5 kg" });
    await stream("end", { fullText: "" });
    await until(page, () => !spatial.state.saying.value.caption);
    assert.deepEqual(await words(), ["It weighs 2.", "5 kg"]);
  });

  await t.test("outlasts the stage's estimate, but not Stop", async () => {
    await server.call("ar_speak", { text: "Hi. Bye." });
    await captioned("Hi.");
    await until(page, () => !spatial.state.said.value.utterance);
    assert.equal(await cancels(), 0);
    await page.evaluate(() => spatial.stop());
    await captioned("");
    assert.equal(await cancels(), 1);
    assert.deepEqual(await words(), ["Hi."]);
  });

  await t.test("goes on as captions once it is muted", async () => {
    await server.call("ar_speak", { text: "Loud. And then as quiet as can be." });
    await captioned("Loud.");
    await page.evaluate(() => (spatial.state.muted.value = true));
    await captioned("And then as quiet as can be.");
    assert.equal(await cancels(), 2);
    assert.deepEqual(await words(), ["Loud."]);
    await page.evaluate(() => (spatial.state.muted.value = false));
  });

  await t.test("plays a recording instead, and is read out if that fails", async () => {
    writeFileSync(join(server.workspace, "voice.wav"), wav());
    await page.locator("canvas").first().click();
    const speak = (text, sound) => act(page, { type: "action:speak", text, ...sound });
    await speak("Recorded.", { audioData: wav().toString("base64") });
    await until(page, () => heard.played[0] === "data:audio/wav");
    await speak("Fetched.", { audioUrl: "/workspace/voice.wav" });
    await until(page, () => heard.played.length === 2);
    await speak("Lost.", { audioUrl: "/workspace/absent.wav" });
    await until(page, () => heard.said.length);
    assert.deepEqual(await words(), ["Lost."]);
  });

  await t.test("is shown to someone who comes late, but not said again", async () => {
    await server.call("ar_speak", { text: `It goes on${" and on".repeat(200)}.` });
    await page.reload();
    await page.locator(".caption", { hasText: "It goes on" }).waitFor();
    assert.deepEqual(await words(), []);
  });
});
