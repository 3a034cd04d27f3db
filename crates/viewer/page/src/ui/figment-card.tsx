/** A Figment's behaviour, properties and actions, in the inspector. */

import type { App } from "../app";
import { Field, Row, Slider, Switch } from "./fields";
import { type Figment, figmentCommand, figmentOf, type Property } from "./figments";
import { Icon } from "./icons";
import { Button, IconButton, Problem, useDisposable } from "./parts";

const STATUSES = { starting: "Starting", running: "Running", paused: "Paused", failed: "Failed" };

export function FigmentCard({ app, id }: { app: App; id: string }) {
  const figment = useDisposable(() => figmentOf(app, id), id);
  const view = figment.view.value;
  if (!view) return null;
  const { definition, behavior } = view;
  const edition = `${definition.title} ${definition.version}`;
  const isRunning = behavior?.status === "running" || behavior?.status === "starting";
  const isWaiting = isRunning && app.state.world.value?.paused;
  const publish = async () => {
    await figmentCommand(app, "publish", { id });
    app.state.notify(`${edition} is in the library`);
  };
  return (
    <section class="figment" aria-label="Figment">
      <div class="row">
        <Icon name="figment" />
        <h3 class="clip grow">{edition}</h3>
        <Button class="link" onClick={() => publish().catch(app.state.report)}>
          Publish
        </Button>
      </div>
      {behavior && (
        <div class="row">
          <span class={`grow doing ${isRunning && !isWaiting ? "idle" : "away"}`} role="status">
            {isWaiting ? "World paused" : STATUSES[behavior.status]}
          </span>
          <Button
            class={isRunning ? "" : "primary"}
            onClick={() => figment.run(isRunning ? "pause" : "resume")}
          >
            <Icon name={isRunning ? "pause" : "play"} />
            {isRunning ? "Pause" : "Run"}
          </Button>
          <IconButton icon="undo" label="Reset" onClick={() => figment.run("reset")} />
        </div>
      )}
      {behavior?.error && <Problem>{behavior.error}</Problem>}
      {Object.entries(definition.properties).map(([name, property]) => (
        <Row key={name} label={property.label}>
          <PropertyInput figment={figment} name={name} property={property} />
        </Row>
      ))}
      <div class="row wrap">
        {Object.entries(definition.actions).map(([name, { label }]) => (
          <Button key={name} onClick={() => figment.trigger(name)}>
            <span class="clip">{label}</span>
          </Button>
        ))}
      </div>
    </section>
  );
}

function PropertyInput(props: { figment: Figment; name: string; property: Property }) {
  const { figment, name, property } = props;
  const shared = {
    label: property.label,
    disabled: !property.editable,
    commit: (value: Property["value"]) => figment.setProperty(name, value),
  };
  if (property.type === "boolean") return <Switch {...shared} value={property.value} />;
  if (property.type !== "number") {
    const type = property.type === "color" ? "color" : "text";
    return <Field {...shared} type={type} value={property.value} />;
  }
  const { value, min, max, step, unit } = property;
  return <Slider {...shared} {...{ value, min, max, step, unit }} />;
}
