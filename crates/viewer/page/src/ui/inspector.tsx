/** The selected object's facts, each of which a person can change as the agent would. */

import type { App } from "../app";
import { frame } from "../hands";
import { remove } from "../hands/edits";
import type { Thing } from "../wire";
import { Field, NumberField, Row, Slider, Switch } from "./fields";
import { FigmentCard } from "./figment-card";
import { Button, IconButton, Problem, useDisposable } from "./parts";
import { capitalised } from "./words";
import { apply, command, keepReading } from "./world";

type Triple = [number, number, number];

interface Entity {
  name: string;
  transform: Record<"position" | "rotation" | "scale", Triple>;
  material: { color: string };
  visible: boolean;
  error: string | null;
}

const FIELDS = ["name", "transform", "material", "visible", "error"];
const AXES = ["X", "Y", "Z"];
/** Each with its caption, and how many of the shown unit make one of the world's. */
const POSE = [
  ["position", "Position", 1],
  ["rotation", "Rotation", 180 / Math.PI],
  ["scale", "Scale", 1],
] as const;

export function Inspector({ app, id }: { app: App; id: string }) {
  const { value, after } = useDisposable(() =>
    keepReading(app, async () => {
      const query = { ids: [id], fields: FIELDS };
      return (await command<{ entities: Entity[] }>(app, "observe", query)).entities[0];
    }),
  );
  const patch = (patch: object) => after(apply(app, { op: "entity.patch", id, patch }));
  const entity = value.value;
  const thing = app.things.version.value ? app.things.get(id) : undefined;
  if (!entity || !thing) return <section class="scroll inspector" aria-busy="true" />;
  const { facts } = thing;
  return (
    <section class="scroll inspector" aria-label="Inspector">
      <div class="row name">
        <Field
          label="Name"
          maxLength={160}
          value={entity.name}
          commit={(name) => patch({ name })}
        />
        <IconButton icon="frame" label="Frame it" onClick={() => frame(app, id)} />
        <IconButton icon="trash" label="Delete it" onClick={() => remove(app, thing)} />
      </div>
      {entity.error && <Problem>{capitalised(entity.error)}</Problem>}
      {facts.error && (
        <Button onClick={() => after(command(app, "assets", { command: "retry", id }))}>
          Load it again
        </Button>
      )}
      {facts.figment && <FigmentCard app={app} id={id} />}
      {facts.control && <ControlRow app={app} id={id} control={facts.control} />}
      {POSE.map(([part, caption, unit]) => (
        <Row key={part} label={caption}>
          {entity.transform[part].map((number, axis, triple) => (
            <NumberField
              key={AXES[axis]}
              label={`${caption} ${AXES[axis]}`}
              value={Number((number * unit).toFixed(unit === 1 ? 3 : 1))}
              commit={(it) => patch({ transform: { [part]: triple.with(axis, it / unit) } })}
            />
          ))}
        </Row>
      ))}
      {facts.kind !== "group" && (
        <Row label="Colour">
          <Field
            type="color"
            label="Colour"
            value={entity.material.color}
            commit={(color) => patch({ material: { color } })}
          />
        </Row>
      )}
      <Row label="Visible">
        <Switch label="Visible" value={entity.visible} commit={(visible) => patch({ visible })} />
      </Row>
      <Row label="Id">
        <code class="clip quiet">{id}</code>
      </Row>
    </section>
  );
}

type Control = NonNullable<Thing["control"]>;

function ControlRow({ app, id, control }: { app: App; id: string; control: Control }) {
  const { type, min, max, step, value } = control;
  const label = control.label || "Value";
  const use = (value?: number) =>
    app.link.ask({ type: "control", hand: "pointer", id, value }).catch(app.state.report);
  return (
    <Row label={label}>
      {type === "button" && <Button onClick={() => use()}>Press</Button>}
      {type === "toggle" && <Switch label={label} value={value !== min} commit={() => use()} />}
      {type === "slider" && <Slider {...{ label, min, max, step, value }} commit={use} />}
    </Row>
  );
}
