/** Addresses that content names, and how to use one without handing it this page's token. */

/** An http(s) address, which may be a path on this server. */
export function webAddress(text: string): URL | undefined {
  const address = text.trim();
  if (!/^(https?:\/)?\//i.test(address) || !URL.canParse(address, location.href)) return undefined;
  return new URL(address, location.href);
}

/** Cookies ignore ports, so a plain request to another server on this host would carry the token. */
export const isNeighbour = (url: URL): boolean =>
  url.hostname === location.hostname && url.origin !== location.origin;

export interface Source {
  src: string;
  crossOrigin?: "anonymous";
}

/**
 * The attributes with which an element loads a picture, a film or a sound. Any other server is asked
 * without cookies, as it could redirect to a neighbour.
 */
export function mediaSource(text: string): Source | undefined {
  if (/^\s*data:(image|video|audio)\//i.test(text)) return { src: text.trim() };
  const url = webAddress(text);
  return (
    url && { crossOrigin: url.origin === location.origin ? undefined : "anonymous", src: url.href }
  );
}

/** Why a source may have failed to load. */
export function whyUnloaded(noun: string, source: Source | undefined): string {
  if (!source) return `This is not the address of a ${noun}.`;
  const rule = " Its server must allow that, with Access-Control-Allow-Origin.";
  return `The ${noun} did not load.${source.crossOrigin ? rule : ""}`;
}
