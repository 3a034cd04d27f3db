/** Turns Markdown or HTML into elements that can do nothing but be read. */

import DOMPurify from "dompurify";
import { Marked } from "marked";
import { isNeighbour, mediaSource, webAddress } from "./address";

const TAGS =
  "a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li mark ol p " +
  "pre s small span strong sub summary sup table tbody td tfoot th thead tr u ul";

const marked = new Marked({ renderer: { checkbox: ({ checked }) => (checked ? "☑ " : "☐ ") } });

/** The fragment belongs to a document that loads nothing, until it is put into this one. */
export function fromHtml(html: string): DocumentFragment {
  const clean = DOMPurify.sanitize(html, {
    ALLOWED_TAGS: TAGS.split(" "),
    ALLOWED_ATTR: ["align", "alt", "colspan", "href", "rowspan", "src", "start", "title"],
    ALLOW_ARIA_ATTR: false,
    ALLOW_DATA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  });
  const fragment = clean ?? new DocumentFragment();
  for (const image of fragment.querySelectorAll("img")) {
    const source = mediaSource(image.getAttribute("src") ?? "");
    const onerror = () => image.replaceWith(`[${image.alt || "A picture"} did not load]`);
    if (source) Object.assign(image, source, { referrerPolicy: "no-referrer", onerror });
    else image.replaceWith(image.alt);
  }
  for (const link of fragment.querySelectorAll("a")) {
    const url = webAddress(link.getAttribute("href") ?? "");
    if (!url) link.replaceWith(...link.childNodes);
    else if (isNeighbour(url)) link.replaceWith(...link.childNodes, ` (${url.href})`);
    else Object.assign(link, { href: url.href, target: "_blank", rel: "noreferrer" });
  }
  return fragment;
}

export const fromMarkdown = (text: string): DocumentFragment =>
  fromHtml(marked.parse(text, { async: false }));
