/** Blender projects: what each is doing, a way to stop it, and its file. */

import type { App } from "../app";
import { frame } from "../hands";
import type { Project } from "../wire";
import { Icon } from "./icons";
import { Button, Download, Empty, IconButton, Problem, useDisposable } from "./parts";
import { callsIn } from "./words";
import { keepReading, request } from "./world";

const STATES = {
  working: ["Working", "busy"],
  ready: ["Ready", "idle"],
  stopped: ["Not running", "away"],
  failed: ["Failed", "error"],
};

type Status = Pick<Project, "name" | "state"> & { error: string | null };

/** Until its first revision a project is not in the world, and only the agent's calls name it. */
export function Projects({ app }: { app: App }) {
  const { projects, journal } = app.state;
  const calls = callsIn(journal.value).filter(({ tool }) => tool === "ar_blender");
  const called = calls.flatMap(({ project, state }) => (state === "failed" ? [] : (project ?? [])));
  const ids = new Set([...(projects.value ?? []).map(({ project }) => project), ...called]);
  return (
    <div class="scroll shelf">
      {ids.size === 0 && (
        <Empty icon="cube" title="No Blender projects">
          Ask the agent to model something, and watch it take shape.
        </Empty>
      )}
      {[...ids].sort().map((id) => (
        <Job
          key={id}
          app={app}
          id={id}
          shown={projects.value?.find(({ project }) => project === id)}
          call={calls.findLast(({ project, state }) => project === id && state === "running")}
        />
      ))}
    </div>
  );
}

interface JobProps {
  app: App;
  id: string;
  shown?: Project;
  call?: { note?: string | null };
}

function Job({ app, id, shown, call }: JobProps) {
  const path = [app.state.hello.value?.shell.slug ?? "", "blender", id];
  const base = `/api/shells/${path.map(encodeURIComponent).join("/")}`;
  const { value, after } = useDisposable(() =>
    keepReading(app, () => request<Status>(`${base}/status`)),
  );
  const { name = id, state = "stopped" } = value.value ?? shown ?? {};
  const isWorking = state === "working" || call !== undefined;
  const [words, tone] = STATES[isWorking ? "working" : state];
  return (
    <article aria-label={name}>
      <div class="row">
        <h3 class="clip grow">{name}</h3>
        {shown && <IconButton icon="frame" label="Frame it" onClick={() => frame(app, shown.id)} />}
      </div>
      <small class={`doing ${tone}`} role="status">
        {words} · {shown?.revision ? `revision ${shown.revision}` : "not in the world"}
      </small>
      {isWorking && <div class="progress" role="progressbar" aria-label="Blender is working" />}
      {call?.note && <p class="quiet">{call.note}</p>}
      {state === "failed" && !isWorking && value.value?.error && (
        <Problem>{value.value.error.trim().split("\n").at(-1)}</Problem>
      )}
      <div class="row">
        {isWorking && (
          <Button class="urgent" onClick={() => after(request(`${base}/stop`, { method: "POST" }))}>
            <Icon name="stop" />
            Stop the job
          </Button>
        )}
        {!!shown?.revision && (
          <Download href={`${base}/${shown.revision}/project.blend`}>.blend</Download>
        )}
      </div>
    </article>
  );
}
