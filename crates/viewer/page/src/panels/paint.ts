/** Paints a card: its heading, then its words, its picture or its chart. */

import { reason } from "../reason";
import type { ShownPanel } from "../wire";
import { mediaSource, whyUnloaded } from "./address";
import type { Content, Shown } from "./shown";
import { DANGER, FONT, INK, MONO, MUTED, SURFACE } from "./theme";

/** Along the longer side. */
const PIXELS = 1024;
const MARGIN = 36;
const HEAD = 92;
const LINE = 42;
const BLOCKS = "div, h1, h2, h3, li, p, pre, tr";
const ELSEWHERE = "Leave the headset's view to see it on the page.";

const STYLES = {
  heading: [`600 34px ${FONT}`, INK],
  text: [`30px ${FONT}`, INK],
  note: [`28px ${FONT}`, MUTED],
  code: [`26px ${MONO}`, INK],
  fault: [`26px ${MONO}`, DANGER],
} as const;

type Block = [style: keyof typeof STYLES, text: string];
type Picture = HTMLImageElement | HTMLCanvasElement;
type Pen = CanvasRenderingContext2D;

export async function paintCard({ title, content }: Shown, aspect: number) {
  const side = (share: number) => Math.max(3 * HEAD, Math.round(PIXELS * Math.min(1, share)));
  const canvas = sized(side(aspect), side(1 / aspect));
  const { width, height } = canvas;
  const [across, down] = [width - 2 * MARGIN, height - HEAD - 2 * MARGIN];
  const body = await bodyOf(content, across, down).catch((it): Block[] => [["note", reason(it)]]);
  const pen = canvas.getContext("2d");
  if (!pen) return canvas;

  pen.fillStyle = SURFACE;
  pen.roundRect(0, 0, width, height, 28);
  pen.fill();
  pen.fillStyle = "#ffffff1a";
  pen.fillRect(0, HEAD, width, 2);
  pen.textBaseline = "middle";
  // The corner is left for a button that closes it.
  write(pen, wrap(pen, [["heading", title]], across - HEAD).slice(0, 1), (HEAD - LINE) / 2);
  if (Array.isArray(body)) {
    const [lines, room] = [wrap(pen, body, across), Math.floor(down / LINE)];
    const cut: Block[] = [...lines.slice(0, room - 1), ["note", "There is more on the page."]];
    const kept = content.kind === "terminal" ? lines.slice(-room) : cut;
    write(pen, lines.length > room ? kept : lines, HEAD + MARGIN);
  } else {
    const scale = Math.min(across / body.width, down / body.height);
    const [w, h] = [body.width * scale, body.height * scale];
    pen.drawImage(body, (width - w) / 2, (HEAD + height - h) / 2, w, h);
  }
  return canvas;
}

const sized = (width: number, height: number) =>
  Object.assign(document.createElement("canvas"), { width, height });

const elsewhere = (what: string): Block[] => [
  ["text", what],
  ["note", ELSEWHERE],
];

async function bodyOf(content: Content, width: number, height: number): Promise<Block[] | Picture> {
  if (content.kind === "panel") return panelBody(content.panel, width, height);
  if (content.kind === "browser") return elsewhere(content.browser.url);
  if (content.kind !== "terminal") return elsewhere("A video is open.");
  return content.entries.flatMap(({ command, output, error }) => {
    const blocks: Block[] = command ? [["note", `$ ${command}`]] : [];
    return output ? [...blocks, [error ? "fault" : "code", output] satisfies Block] : blocks;
  });
}

async function panelBody(
  { type, content = "" }: ShownPanel,
  width: number,
  height: number,
): Promise<Block[] | Picture> {
  if (type === "card") return [["text", content]];
  if (type === "code") return [["code", content]];
  if (type === "video") return elsewhere("A video is open.");
  if (type === "image") return load(content);
  if (type === "chart") {
    const [drawn, kept] = [sized(width / 2, height / 2), sized(width, height)];
    const destroy = (await import("./chart")).drawChart(drawn, content, 2);
    kept.getContext("2d")?.drawImage(drawn, 0, 0);
    destroy();
    return kept;
  }
  const { fromHtml, fromMarkdown } = await import("./markup");
  if (type === "markdown") return blocksOf(fromMarkdown(content));
  return [...blocksOf(fromHtml(content)), ["note", `These are only its words. ${ELSEWHERE}`]];
}

/** A texture can be made only from a picture whose server allows that. */
async function load(address: string): Promise<Picture> {
  const source = mediaSource(address);
  const image = Object.assign(new Image(), { crossOrigin: "anonymous", src: source?.src ?? "" });
  await image.decode().catch(() => {
    throw new Error(`${whyUnloaded("picture", source)} ${ELSEWHERE}`);
  });
  return image;
}

function blocksOf(parent: ParentNode): Block[] {
  return [...parent.childNodes].flatMap((node): Block[] => {
    const [tag, text] = [node.nodeName, node.textContent?.trim() ?? ""];
    const flowed = text.replace(/\s+/g, " ");
    if (!text) return [];
    if (tag === "PRE") return [["code", text]];
    if (tag === "LI") return [["text", `•  ${flowed}`]];
    if (/^H\d$/.test(tag)) return [["heading", flowed]];
    if (!(node instanceof Element)) return [["text", flowed]];
    if (tag === "TR")
      return [["text", [...node.children].map((it) => it.textContent).join("  ·  ")]];
    return node.querySelector(BLOCKS) ? blocksOf(node) : [["text", flowed]];
  });
}

/** Breaks at spaces, and within a word only if it is very long. */
function wrap(pen: Pen, blocks: Block[], width: number): Block[] {
  const lines: Block[] = [];
  for (const [style, text] of blocks) {
    pen.font = STYLES[style][0];
    for (const paragraph of text.trimEnd().split("\n")) {
      let line = "";
      for (const word of paragraph.match(/\s*\S{1,24}/gu) ?? []) {
        const fits = !line || pen.measureText(line + word).width <= width;
        if (!fits) lines.push([style, line]);
        line = fits ? line + word : word.trimStart();
      }
      lines.push([style, line]);
    }
  }
  return lines;
}

function write(pen: Pen, lines: Block[], top: number): void {
  for (const [row, [style, text]] of lines.entries()) {
    [pen.font, pen.fillStyle] = STYLES[style];
    pen.fillText(text, MARGIN, top + (row + 0.5) * LINE);
  }
}
