/** How to use the page, and how to connect a model to it. */

import { CONTROLS, type Controls } from "../hands/help";
import { dialog } from "./layout";
import { Button, Dialog, Snippet } from "./parts";

const PAGE: Controls = {
  title: "Anywhere",
  rows: [
    ["/", "Write a message"],
    ["Esc", "Stop the agent, and pause the world"],
    ["O", "Open the objects"],
    ["Ctrl + Z", "Undo. With Shift, redo"],
    ["Drop a file", "Add a model, picture or Figment"],
  ],
};

export function Dialogs() {
  const close = () => (dialog.value = undefined);
  if (dialog.value === "connect") return <Connect onClose={close} />;
  return dialog.value === "help" ? <Help onClose={close} /> : null;
}

function Help({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Help" class="wide" onClose={onClose}>
      <div class="guide">
        {[PAGE, ...CONTROLS].map(({ title, rows }) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {rows.map(([way, deed]) => (
                <div key={way}>
                  <dt>{deed}</dt>
                  <dd>
                    <kbd>{way}</kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <h3>What the agent sees</h3>
      <p class="quiet">
        While the camera button is lit, it may take pictures of the virtual scene. Share view sends
        one, even when that is off. It never gets your camera or your room.
      </p>
      <Button onClick={() => (dialog.value = "connect")}>Connect a model</Button>
    </Dialog>
  );
}

function Connect({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Connect a model" onClose={onClose}>
      <h3>Use the agent that you have</h3>
      <p class="quiet">
        Give an MCP client this command. You talk to the agent there, and watch it work here.
      </p>
      <Snippet text="ngram-spatial mcp" />
      <p class="quiet">Or give it this address, with the server's token as a bearer token.</p>
      <Snippet text={`${location.origin}/mcp`} />
      <h3>Or talk on this page</h3>
      <p class="quiet">
        Start the server with a model. The API is <code>anthropic</code>, <code>responses</code> or{" "}
        <code>chat</code>.
      </p>
      <Snippet text="ngram-spatial serve --api anthropic --model NAME" />
    </Dialog>
  );
}
