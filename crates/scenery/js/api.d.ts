// The part of a program's `api` that the example scenes use.

type Vector = [number, number, number];

interface Entity {
  transform: { position: Vector };
  control: { value: number } | null;
  physics: { gravity: Vector } | null;
}

interface Api<Params, State> {
  readonly dt: number;
  readonly params: Params;
  readonly state: Partial<State>;
  get(id: string): Entity | null;
  emit(operations: object[]): void;
}

interface Handlers {
  event(event: { type: string; target: string }): void;
  tick(): void;
}
