/** The browser panel. A page cannot tell when a site refuses its frame, so the way out is always there. */

import type { App } from "../app";
import { Empty, IconButton } from "../ui/parts";
import { act } from "../ui/world";
import type { Browser } from "../wire";
import { isNeighbour, webAddress } from "./address";
import { WayOut } from "./way-out";

/** Whether a frame can be kept from all cookies. */
const HAS_CREDENTIALLESS = "credentialless" in HTMLIFrameElement.prototype;

export function BrowserView({
  app,
  title,
  browser,
}: {
  app: App;
  title: string;
  browser: Browser;
}) {
  const url = webAddress(browser.url);
  const canFrame =
    url && url.origin !== location.origin && (HAS_CREDENTIALLESS || !isNeighbour(url));
  const go = (command: "back" | "forward") => () =>
    act(app, { type: "action:control_browser", command });
  return (
    <>
      <div class="row strip">
        <IconButton icon="back" label="Back" disabled={!browser.back.length} onClick={go("back")} />
        <IconButton
          icon="forward"
          label="Forward"
          disabled={!browser.forward.length}
          onClick={go("forward")}
        />
        <span class="clip grow quiet" title={browser.url}>
          {browser.url}
        </span>
      </div>
      {canFrame ? (
        <iframe
          key={url.href}
          {...{ credentialless: true }}
          title={title}
          sandbox="allow-scripts allow-same-origin allow-forms"
          referrerpolicy="no-referrer"
          src={url.href}
        />
      ) : (
        <Empty icon="globe" title="This address is not shown here">
          It is on this page's own host, where it could get at the page's token.
        </Empty>
      )}
      {url && <WayOut url={url} note={canFrame ? "Blank? Some sites refuse frames." : ""} />}
    </>
  );
}
