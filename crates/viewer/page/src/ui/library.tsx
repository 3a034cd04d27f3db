/** The Figments that have been published here, to place or to take away as a file. */

import type { App } from "../app";
import { pointAhead } from "./drops";
import { figmentCommand } from "./figments";
import { Icon } from "./icons";
import { tab } from "./layout";
import { Button, Empty, Problem, sizeInWords, useDisposable } from "./parts";
import { keepReading } from "./world";

interface Package {
  id: string;
  title: string;
  version: string;
  description: string;
  bytes: number;
  editableSource: boolean;
}

export function Library({ app }: { app: App }) {
  const { value, error } = useDisposable(() =>
    keepReading(app, () => figmentCommand<Package[]>(app, "library")),
  );
  const packages = value.value;
  return (
    <div class="scroll shelf" aria-busy={!packages}>
      {error.value && <Problem>{error.value}</Problem>}
      {packages?.length === 0 && (
        <Empty icon="figment" title="The library is empty">
          Publish a Figment from its inspector, or drop a package on the page.
        </Empty>
      )}
      {packages?.map((it) => (
        <Edition key={it.id} app={app} edition={it} />
      ))}
    </div>
  );
}

function Edition({ app, edition }: { app: App; edition: Package }) {
  const { id: packageId, title, version, description, bytes, editableSource } = edition;
  const place = async () => {
    const position = pointAhead(app).toArray();
    const { id } = await figmentCommand<{ id: string }>(app, "place", { packageId, position });
    app.select(id);
    tab.value = "Objects";
  };
  const download = async () => {
    const { file } = await figmentCommand<{ file: string }>(app, "export", { packageId });
    Object.assign(document.createElement("a"), { href: file, download: "" }).click();
  };
  return (
    <article aria-label={title}>
      <h3 class="clip">{title}</h3>
      <small>
        Version {version}
        {bytes > 0 && ` · ${sizeInWords(bytes)}`}
        {editableSource && " · with its Blender source"}
      </small>
      {description && <p class="quiet">{description}</p>}
      <div class="row">
        <Button onClick={() => place().catch(app.state.report)}>
          <Icon name="plus" />
          Place
        </Button>
        <Button onClick={() => download().catch(app.state.report)}>
          <Icon name="download" />
          Download
        </Button>
      </div>
    </article>
  );
}
