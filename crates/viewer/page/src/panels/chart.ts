/** Draws a chart on a canvas, in the page's colours. */

import { Chart } from "chart.js/auto";
import { reason } from "../reason";
import { CHART_EXAMPLE, type ChartData, readChart } from "./chart-data";
import { FONT, MUTED, SURFACE } from "./theme";

const COLOURS = ["#6e7dff", "#5fd4b0", "#ffc46b", "#ff8fa3", "#6cc4ff", "#c79bff", "#c5d86d"];
const colour = (index: number) => COLOURS[index % COLOURS.length];

Object.assign(Chart.defaults, { color: MUTED, borderColor: "#ffffff14", animation: false });
Chart.defaults.font.family = FONT;

/** It fills the canvas's parent, or keeps the canvas's size if `pixelRatio` is given. */
export function drawChart(canvas: HTMLCanvasElement, content: string, pixelRatio?: number) {
  const { type, labels, series } = explained(content);
  const isRound = type === "pie" || type === "doughnut";
  const datasets = series.map((set, index) => ({
    ...set,
    backgroundColor: isRound
      ? labels.map((_, slice) => colour(slice))
      : `${colour(index)}${type === "radar" ? "40" : ""}`,
    borderColor: isRound ? SURFACE : colour(index),
    borderRadius: 4,
    borderWidth: type === "bar" ? 0 : 2,
  }));
  const told = series[0]?.data.slice(0, 12).map((it, at) => `${labels[at]} ${JSON.stringify(it)}`);
  Object.assign(canvas, { role: "img", ariaLabel: `A ${type} chart: ${told?.join(", ")}` });
  const chart = new Chart(canvas, {
    type,
    data: { labels, datasets },
    options: {
      responsive: !pixelRatio,
      devicePixelRatio: pixelRatio,
      maintainAspectRatio: false,
      scales: type === "radar" ? { r: { ticks: { showLabelBackdrop: false } } } : {},
      plugins: {
        legend: {
          display: isRound || series.some(({ label }) => label),
          position: isRound ? "right" : "bottom",
          labels: { boxWidth: 10, boxHeight: 10 },
        },
      },
    },
  });
  return () => chart.destroy();
}

function explained(content: string): ChartData {
  try {
    return readChart(content);
  } catch (fault) {
    throw new Error(`This chart cannot be drawn: ${reason(fault)}. One that can: ${CHART_EXAMPLE}`);
  }
}
