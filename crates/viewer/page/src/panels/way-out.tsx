/** The footer that leads to an address in a tab of its own, where that is safe. */

import { Icon } from "../ui/icons";
import { Snippet } from "../ui/parts";
import { isNeighbour } from "./address";

export function NewTab({ href }: { href: string }) {
  return (
    <a class="button" href={href} target="_blank" rel="noreferrer">
      <Icon name="open" />
      Open in a new tab
    </a>
  );
}

export function WayOut({ url, note }: { url: URL; note: string }) {
  if (isNeighbour(url)) {
    return (
      <footer class="caution">
        <p>Open it in a private window: an ordinary tab would send it this page's token.</p>
        <Snippet text={url.href} />
      </footer>
    );
  }
  return (
    <footer class="row">
      <p class="grow clip">{note}</p>
      <NewTab href={url.href} />
    </footer>
  );
}
