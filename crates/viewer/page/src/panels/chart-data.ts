/** Reads a chart's content. Only its labels and numbers are taken, so it can set no options. */

const TYPES = ["bar", "line", "pie", "doughnut", "radar", "scatter"] as const;
const POINTS = 10_000;
export const CHART_EXAMPLE = '{"type": "bar", "labels": ["A", "B"], "values": [3, 5]}';

type Point = number | null | { x: number; y: number };

export interface ChartData {
  type: (typeof TYPES)[number];
  labels: string[];
  series: { label: string; data: Point[] }[];
}

const fields = (value: unknown): Record<string, unknown> =>
  typeof value === "object" ? { ...value } : {};
const words = (value: unknown): string => (typeof value === "object" ? "" : String(value ?? ""));

/** Takes `labels` with `values` or `datasets`, bare or under `data`, or rows of `{label, value}`. */
export function readChart(content: string): ChartData {
  let json: unknown;
  try {
    json = JSON.parse(content);
  } catch {
    throw new Error("it is not JSON");
  }
  const { type: named = "bar", data = json } = fields(json);
  const type = TYPES.find((known) => known === named);
  if (!type) throw new Error(`its type is not one of ${TYPES.join(", ")}`);

  const { labels, values, datasets } = { ...fields(json), ...columns(data, type) };
  const sets: unknown[] = Array.isArray(datasets) ? datasets : [{ data: values }];
  const series = sets.map(fields).map(({ label, data }) => {
    if (!Array.isArray(data) || !data.length) throw new Error("it has no list of values");
    return { label: words(label), data: data.map((value) => point(value, type)) };
  });
  const lengths = series.map(({ data }) => data.length);
  if (!series.length) throw new Error("it has no list of values");
  if (lengths.reduce((sum, length) => sum + length) > POINTS) {
    throw new Error(`it has more than ${POINTS} values`);
  }
  const names: unknown[] = Array.isArray(labels) ? labels : [];
  const label = (_: unknown, index: number) => words(names[index] ?? index + 1);
  return { type, series, labels: Array.from({ length: Math.max(...lengths) }, label) };
}

function columns(data: unknown, type: ChartData["type"]): Record<string, unknown> {
  if (!Array.isArray(data)) return fields(data);
  if (type === "scatter" || typeof data[0] !== "object") return { values: data };
  const rows = data.map(fields);
  return { labels: rows.map(({ label }) => label), values: rows.map(({ value }) => value) };
}

function point(value: unknown, type: ChartData["type"]): Point {
  const { x, y } = fields(value);
  if (type !== "scatter" && (typeof value === "number" || value === null)) return value;
  if (type === "scatter" && typeof x === "number" && typeof y === "number") return { x, y };
  const expected = type === "scatter" ? "a point {x, y}" : "a number";
  throw new Error(`${String(JSON.stringify(value)).slice(0, 40)} is not ${expected}`);
}
