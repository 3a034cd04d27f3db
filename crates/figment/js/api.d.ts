// The part of a behaviour's `api` that the presets use.

interface Snapshot {
  transform: { rotation: [number, number, number] };
  physics: { mode: string } | null;
  heldBy: string | null;
}

interface FigmentApi<Properties, State = object> {
  readonly time: number;
  readonly dt: number;
  readonly state: Partial<State>;
  readonly params: { __figment: { joints: Record<string, string> } };
  readonly self: Snapshot;
  part(name: string): Snapshot | null;
  property<Name extends keyof Properties>(name: Name): Properties[Name];
  setProperty<Name extends keyof Properties>(name: Name, value: Properties[Name]): void;
  patch(part: string, patch: object): void;
  motor(joint: string, velocity: number, strength?: number): void;
}

type FigmentEvent =
  { type: "action"; data: { action: string } } | { type: "collision"; data: { impulse: number } };

interface Handlers {
  event(event: FigmentEvent): void;
  tick(): void;
}
