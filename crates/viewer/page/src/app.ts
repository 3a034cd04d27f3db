/** The parts that every feature of the page builds on, and the deeds that several of them offer. */

import { Link } from "./link";
import { takePicture } from "./scene/picture";
import { Things } from "./scene/things";
import { View } from "./scene/view";
import { State } from "./state";

const SHARED_VIEW_PIXELS = 1024;

export class App {
  readonly link = new Link();
  readonly state = new State();
  readonly view: View;
  readonly things: Things;

  constructor(canvas: HTMLCanvasElement) {
    this.view = new View(canvas);
    this.things = new Things(this.view, this.state);
    this.link.listen((news) => {
      this.state.hear(news);
      this.things.hear(news);
    });
  }

  /** Picks a thing out, or nothing. The agent hears of it. */
  select(id: string | undefined): void {
    this.state.selected.value = id;
    if (id) this.link.send({ type: "ask", request: { type: "select", id } });
  }

  /** Ends the agent's turn and its running tools, and pauses the world. */
  stop(): void {
    this.link.ask({ type: "tell", event: { type: "event:cancel_turn" } }).catch(this.state.report);
  }

  /** Turns view sharing on or off. */
  share(on: boolean): void {
    this.link.ask({ type: "share", on }).catch(this.state.report);
  }

  /** Gives the agent this person's view once, whether or not sharing is on. */
  async shareView(prompt?: string): Promise<void> {
    const picture = takePicture(this.view, SHARED_VIEW_PIXELS);
    await this.link.ask({ type: "shareView", picture, prompt });
    const listening = this.state.hello.peek()?.listening;
    this.state.notify(listening ? "View shared" : "View shared. Ask your agent to look at it.");
  }
}
