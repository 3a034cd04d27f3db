/** What the agent does, in words for a person. */

import type { State } from "../state";
import type { Entry } from "../wire";

export type Call = Extract<Entry, { kind: "call" }>;

/** By tool and command, or else by tool. */
const DEEDS: Record<string, string> = {
  ar_world: "Work on the world",
  "ar_world apply": "Edit the world",
  "ar_world observe": "Read the world",
  "ar_world events": "Check what has happened",
  "ar_world measure": "Measure",
  "ar_world raycast": "Cast a ray",
  "ar_world simulate": "Try out the physics",
  "ar_world program": "Work on a program",
  "ar_world assets": "Check the models",
  "ar_world pause": "Pause the world",
  "ar_world resume": "Resume the world",
  "ar_world undo": "Undo",
  "ar_world redo": "Redo",
  "ar_world clear": "Clear the world",
  "ar_world workshop": "Add the workshop",
  "ar_world garden": "Add the garden",
  "ar_world save": "Save the world",
  "ar_world load": "Open another world",
  "ar_world fork": "Copy the world",
  "ar_world delete": "Delete a world",
  "ar_world export": "Export the world",
  "ar_world import": "Import a world",
  ar_blender: "Check on Blender",
  "ar_blender create": "Start a Blender project",
  "ar_blender execute": "Model in Blender",
  "ar_blender publish": "Publish from Blender",
  "ar_blender render": "Render in Blender",
  "ar_blender show": "Show a Blender model",
  "ar_blender stop": "End a Blender job",
  ar_figment: "Set up a Figment",
  "ar_figment inspect": "Inspect a Figment",
  ar_figment_physics: "Give a Figment physics",
  ar_figment_behavior: "Work on a Figment's behaviour",
  ar_figment_interact: "Use a Figment",
  ar_figment_library: "Use the library",
  "ar_figment_library publish": "Publish a Figment",
  "ar_figment_library export": "Export a Figment",
  "ar_figment_library import": "Import a Figment",
  "ar_figment_library place": "Place a Figment",
  ar_request_capture: "Take a look",
  ar_inspect_surface: "Check the surroundings",
  ar_environment: "Work on the sky and light",
  ar_set_environment: "Change the setting",
  ar_spawn_object: "Add an object",
  ar_spawn_toy: "Add a toy",
  ar_spawn_text: "Add words",
  ar_remove_object: "Remove an object",
  ar_clear_objects: "Remove the objects",
  ar_draw_annotation: "Add a note",
  ar_move_to: "Walk",
  ar_look_at: "Turn to look",
  ar_emote: "Show a feeling",
  ar_go_idle: "Rest",
  ar_generate_motion: "Make up a movement",
  ar_show_panel: "Show a panel",
  ar_hide_panel: "Close a panel",
  ar_terminal: "Write to the terminal",
  ar_open_browser: "Open a web page",
  ar_play_youtube: "Play a video",
};

const STATES: Record<string, string> = {
  thinking: "Thinking",
  planning: "Planning",
  tool_running: "Working",
  listening: "Listening",
  messaging: "Talking elsewhere",
  error: "Could not answer",
};

const among = (words: Record<string, string>, key: string) =>
  Object.hasOwn(words, key) ? words[key] : undefined;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function deedOf({ tool, command }: Call): string {
  if (command === "capabilities") return "Read the instructions";
  const plain = capitalised(tool.replace(/^ar_/, "").replaceAll("_", " "));
  return among(DEEDS, `${tool} ${command}`) ?? among(DEEDS, tool) ?? plain;
}

/** What a call is about, if the start of its arguments tells. */
export function subjectOf({ project, arguments: start }: Call): string | undefined {
  const keys = "id|target|title|text|url|(?:panel|object)_id|gesture|emotion|preset";
  return project ?? new RegExp(`"(?:${keys})":"([^"\\\\]+)`).exec(start)?.[1];
}

export const callsIn = (journal: readonly Entry[]): Call[] =>
  journal.filter((entry) => entry.kind === "call");

export const agentName = (state: State): string => state.hello.value?.shell.name ?? "The agent";

export interface Doing {
  text: string;
  tone: "idle" | "busy" | "error";
}

export function doingOf(state: State): Doing {
  const status = state.status.value;
  const call = callsIn(state.journal.value).findLast(({ state }) => state === "running");
  const project = state.projects.value?.find(({ state }) => state === "working");
  const named = among(STATES, status?.state ?? "");
  if (call) return { text: deedOf(call), tone: "busy" };
  if (state.saying.value?.caption) return { text: "Answering", tone: "busy" };
  if (status?.connected === false) return { text: "Out of reach", tone: "error" };
  if (status?.fault || status?.state === "error")
    return { text: "Could not answer", tone: "error" };
  if (named) return { text: status?.message ?? named, tone: "busy" };
  if (project) return { text: `Blender is working on ${project.name}`, tone: "busy" };
  if (status?.inferencePaused) return { text: "Taking no turns", tone: "idle" };
  return { text: state.hello.value?.listening ? "Agent ready" : "Agent idle", tone: "idle" };
}
