/** Everything flat that a person sees in a headset: the menu, sheets, cards, notices and captions. */

import { effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { Group, Vector2, Vector3 } from "three";
import type { App } from "../app";
import { caption, head } from "../body";
import type { Pointer } from "../hands/pointer";
import { type Card, cards } from "../panels/cards";
import type { Figment } from "../ui/figments";
import { command } from "../ui/world";
import { Board, type BoardTarget, type Face } from "./board";
import { type Entry, Menu } from "./menu";
import { figmentRows, libraryRows, objectRows } from "./objects";
import { closer, type Row, sheet } from "./sheet";
import type { Wearer } from "./wearer";

/** In millimetres. */
const WIDTH = { sheet: 380, notice: 520, caption: 560 };
/** Where boards open: metres away, radians to the left, and metres above the eye. */
const SPOT = {
  list: [0.8, 0.5, -0.2],
  figment: [0.8, -0.5, -0.2],
  notices: [1, 0, 0.08],
} as const;
/** Cards that name no place stand to either side, in this many columns and then in rows. */
const CARDS = { metres: 1.3, first: 0.5, apart: 0.52, columns: 6, rise: 0.55 };
/** Notices follow the head once they are this many metres from their spot. */
const LEASH = 0.45;
/** Words over the body are as large as laid out at this distance, and grow beyond it. */
const READING_DISTANCE = 1.1;
const CAPTION_LETTERS = 170;

export class Desk {
  readonly menu: Menu;
  /** For the person alone. The agent's own cards are in the scene, where it can see them. */
  #private = new Group();
  #boards = new Set<Board>();
  #cards = new Map<string, { board: Board; card: Card; show(card: Card): void }>();
  #list = signal<() => Row[]>();
  #lists: Board;
  #notices: Board;
  #caption: Board;
  #isFollowing = true;
  #stops: (() => void)[];

  constructor(
    private readonly app: App,
    private readonly wearer: Wearer,
    figment: ReadonlySignal<Figment | undefined>,
    session: Entry[],
  ) {
    const own = this.#private;
    app.view.overlay.add(own);
    this.menu = new Menu(own, wearer, () => [...this.#entries(), ...session]);
    const list = () =>
      this.#list.value && sheet(this.#list.value(), WIDTH.sheet, () => this.#open());
    this.#lists = new Board("list", own, list, { movable: true, layer: 1 });
    this.#notices = new Board("notices", own, () => notices(app), { layer: 2 });
    this.#caption = new Board("caption", own, spoken, { layer: 0 });
    this.#boards = new Set([this.menu.board, this.#lists, this.#notices, this.#caption]);
    const shown = cards(app);
    this.#stops = [
      effect(() => figment.value && this.#showFigment(figment.value)),
      shown.subscribe((all) => untracked(() => this.#deal(all))),
    ];
  }

  /** What a pointer would press: on the board of the highest layer, or else on the nearest. */
  target(pointer: Pointer): BoardTarget | undefined {
    const layer = ({ board }: BoardTarget) => board.options.layer ?? -1;
    const far = ({ point }: BoardTarget) => point.distanceTo(pointer.ray.origin);
    const targets = [...this.#boards].flatMap((board) => board.target(pointer) ?? []);
    return targets.sort((a, b) => layer(b) - layer(a) || far(a) - far(b))[0];
  }

  /** Brings the cards that name no place back around the person. */
  gather(): void {
    const loose = [...this.#cards.values()].filter(({ card }) => !card.position);
    for (const [index, { board }] of loose.entries())
      board.place(this.#slot(index), this.wearer.eye);
  }

  step(seconds: number, hovered: BoardTarget[]): void {
    const { eye } = this.wearer;
    for (const board of this.#boards) {
      board.hovered.value = hovered.find((it) => it.board === board && it.spot)?.spot?.name;
    }

    const [{ position, visible }, spot] = [this.#notices.mesh, this.wearer.before(...SPOT.notices)];
    const gap = position.distanceTo(spot);
    this.#isFollowing = gap > (this.#isFollowing ? 0.02 : LEASH);
    const share =
      !visible || gap > 3 * LEASH ? 1 : this.#isFollowing ? 1 - Math.exp(-5 * seconds) : 0;
    this.#notices.place(spot.lerp(position, 1 - share), eye);

    const size = this.#caption.face.peek()?.size;
    if (!size) return;
    const metres = Math.max(1, head.distanceTo(eye) / READING_DISTANCE) / 1000;
    this.#caption.mesh.scale.set(size.x * metres, size.y * metres, 1);
    this.#caption.place(new Vector3(0, 0.3 + (size.y * metres) / 2).add(head), eye);
  }

  dispose(): void {
    for (const stop of this.#stops) stop();
    for (const board of this.#boards) board.dispose();
    this.#private.removeFromParent();
  }

  #entries(): Entry[] {
    const { app, wearer } = this;
    const { state } = app;
    const isOn = state.sharing.value?.on;
    const shareView = () => app.shareView().catch(state.report);
    const vision = () => {
      app.share(!isOn);
      if (!isOn) shareView();
    };
    const placed = () => wearer.before(0.9).setY(0);
    return [
      { label: "Share view", click: shareView },
      { label: isOn ? "Vision on" : "Vision off", isOn, click: vision },
      { label: "Stop", isGrave: true, click: () => app.stop() },
      { label: "Undo", click: () => command(app, "undo").catch(state.report) },
      state.world.value?.paused
        ? { label: "Resume", click: () => command(app, "resume").catch(state.report) }
        : { label: "Pause", click: () => command(app, "pause").catch(state.report) },
      { label: "Objects", click: () => this.#open(objectRows(app)) },
      { label: "Library", click: () => this.#open(libraryRows(app, placed)) },
    ];
  }

  #open(rows?: () => Row[]): void {
    this.#list.value = rows;
    this.#lists.place(this.wearer.before(...SPOT.list), this.wearer.eye);
  }

  /** Returns what puts it away. */
  #showFigment(figment: Figment): () => void {
    const rows = figmentRows(figment);
    const face = () => sheet(rows(), WIDTH.sheet, () => this.app.select(undefined));
    const board = new Board("figment", this.#private, face, { movable: true, layer: 1 });
    board.place(this.wearer.before(...SPOT.figment), this.wearer.eye);
    this.#boards.add(board);
    return () => this.#discard(board);
  }

  #discard(board: Board): void {
    this.#boards.delete(board);
    board.dispose();
  }

  #deal(all: Card[]): void {
    for (const [id, { board }] of this.#cards) {
      if (all.some((card) => card.id === id)) continue;
      this.#cards.delete(id);
      this.#discard(board);
    }
    for (const card of all) {
      const known = this.#cards.get(card.id);
      const { board, show } = known ?? cardBoard(this.app, card.id);
      const point = card.position ? new Vector3(...card.position) : this.#freeSlot();
      const isMoved = `${known?.card.position}` !== `${card.position}`;
      if (!known || isMoved) board.place(point, this.wearer.eye);
      if (known?.card.version !== card.version) show(card);
      this.#cards.set(card.id, { board, card, show });
      this.#boards.add(board);
    }
  }

  #slot(index: number): Vector3 {
    const [row, column] = [Math.floor(index / CARDS.columns), index % CARDS.columns];
    const left = (column % 2 ? 1 : -1) * (CARDS.first + CARDS.apart * Math.floor(column / 2));
    return this.wearer.before(CARDS.metres, left, CARDS.rise * row);
  }

  #freeSlot(): Vector3 {
    const taken = [...this.#cards.values()].map(({ board }) => board.mesh.position);
    for (let index = 0; ; index += 1) {
      const slot = this.#slot(index);
      if (taken.every((it) => it.distanceTo(slot) > CARDS.rise * 0.9)) return slot;
    }
  }
}

/** A board that keeps a card's last picture until the next is ready. */
function cardBoard({ view, state }: App, id: string): { board: Board; show(card: Card): void } {
  const face = signal<Face>();
  let latest: Card | undefined;
  const show = async (card: Card) => {
    latest = card;
    const picture = await view.track(card.paint()).catch(state.report);
    if (!picture || latest !== card) return;
    const size = new Vector2(...card.metres).multiplyScalar(1000);
    const cross = closer(new Vector2(0.955 * size.x, 0.045 * size.x), 0.028 * size.x, card.close);
    const paint: Face["paint"] = (pen, hovered) => {
      pen.drawImage(picture, 0, 0, size.x, size.y);
      cross.paint(pen, hovered);
    };
    face.value = { size, spots: cross.spots, paint };
  };
  return { board: new Board(id, view.scene, () => face.value, { movable: true }), show };
}

function notices(app: App): Face | undefined {
  const { state, link } = app;
  const rows = state.notices.value.map(({ text, tone }): Row => {
    return { text, tone: tone === "error" ? tone : "plain" };
  });
  if (link.connection.value !== "open") rows.push({ text: "Reconnecting…", tone: "quiet" });
  else if (state.sharing.value?.requested) {
    const dismiss = () => link.ask({ type: "dismiss" }).catch(state.report);
    const allow = { label: "Allow", isOn: true, click: () => app.share(true) };
    rows.push(
      { text: "The agent asks to see", tone: "title" },
      { text: "It gets the virtual scene, never your room.", tone: "quiet" },
      { buttons: [{ label: "Not now", click: dismiss }, allow] },
    );
  }
  return rows.length ? sheet(rows, WIDTH.notice) : undefined;
}

/** The latest of what the agent is saying. */
function spoken(): Face | undefined {
  const words = caption.value.trim();
  const text =
    words.length > CAPTION_LETTERS
      ? words.slice(-CAPTION_LETTERS).replace(/^\S{0,20}/, "…")
      : words;
  return text ? sheet([{ text }], WIDTH.caption) : undefined;
}
