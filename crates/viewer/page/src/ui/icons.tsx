/** The page's icons: strokes on a grid of 24. */

const ring = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const SPEAKER = "M4 9.5v5h3.5l4.5 4v-13l-4.5 4z";
const SCREEN = "M5.5 5h13a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2h-13a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2z";
const EYE = `M2.5 12Q6 5.5 12 5.5t9.5 6.5Q18 18.5 12 18.5T2.5 12z${ring(12, 12, 2.7)}`;

const PATHS = {
  alert: `${ring(12, 12, 8.5)}M12 7.5v5.2M12 16.2v.1`,
  back: "m14.5 6-6 6 6 6",
  camera: `M5 7.5h2.5L9 5h6l1.5 2.5H19a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V9.5a2 2 0 0 1 2-2z${ring(12, 13, 3.2)}`,
  chart: "M5.5 19v-6M12 19V5M18.5 19V9.5",
  chat: "M6 4.5h12a2.5 2.5 0 0 1 2.5 2.5v7a2.5 2.5 0 0 1-2.5 2.5h-6l-4.5 4v-4H6A2.5 2.5 0 0 1 3.5 14V7A2.5 2.5 0 0 1 6 4.5z",
  check: "m5.5 12.5 4.2 4.2 8.8-9.4",
  close: "m6.5 6.5 11 11m0-11-11 11",
  code: "m8 7-5 5 5 5m8-10 5 5-5 5",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  cube: "m12 3 8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 19.5h14",
  eye: EYE,
  figment: "M12 3q1 8 9 9-8 1-9 9-1-8-9-9 8-1 9-9z",
  forward: "m9.5 6 6 6-6 6",
  frame: `M4 8.5V4h4.5m7 0H20v4.5m0 7V20h-4.5m-7 0H4v-4.5${ring(12, 12, 2.5)}`,
  globe: `${ring(12, 12, 8.5)}M3.5 12h17M12 3.5q-7 8.5 0 17 7-8.5 0-17`,
  group: "M3.5 6h6l2 2.5h9V19h-17z",
  headset:
    "M5.5 7h13A2.5 2.5 0 0 1 21 9.5v5.5a2.5 2.5 0 0 1-2.5 2.5h-3L13 14.5h-2l-2.5 3h-3A2.5 2.5 0 0 1 3 15V9.5A2.5 2.5 0 0 1 5.5 7z",
  help: `${ring(12, 12, 8.5)}M9.6 9.7a2.4 2.4 0 1 1 3.7 2q-1.3.7-1.3 1.8M12 16.5v.1`,
  hidden: `${EYE}M4.5 20l15-16`,
  image: `${SCREEN}m-1.5 12 5-5 7 7m-2.5-2.5L16 14l4 3.5M15.5 9.5v.1`,
  info: `${ring(12, 12, 8.5)}M12 11.3v5.2M12 7.8v.1`,
  light: "M9.5 17v-1.5a6 6 0 1 1 5 0V17zM10 20.5h4",
  mic: "M9 6.5a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11.5a6.5 6.5 0 0 0 13 0M12 18v3",
  muted: `${SPEAKER}M16 9.5l5 5m0-5-5 5`,
  open: "M13.5 4.5h6v6m0-6L11 13M9.5 6H5v13h13v-4.5",
  pause: "M8.5 6v12m7-12v12",
  play: "M8 5.5v13L18.5 12z",
  plus: "M12 5v14M5 12h14",
  redo: "m15.5 5 4 4-4 4m4-4H10a5 5 0 0 0 0 10h4",
  search: `${ring(10.5, 10.5, 6)}M15 15l5 5`,
  send: "M12 19V5.5M6 11l6-6 6 6",
  shape: `${ring(12, 12, 8)}M7.8 11.5a4.3 4.3 0 0 1 3.7-3.7`,
  share: "M12 14.5V4M8 7.5l4-4 4 4M5 12v7.5h14V12",
  slider: `M3.5 12h8m6 0h3${ring(14.5, 12, 3)}`,
  sound: `${SPEAKER}M15.5 9.2a4 4 0 0 1 0 5.6M18.3 6.5a8 8 0 0 1 0 11`,
  stop: "M8.5 7h7A1.5 1.5 0 0 1 17 8.5v7a1.5 1.5 0 0 1-1.5 1.5h-7A1.5 1.5 0 0 1 7 15.5v-7A1.5 1.5 0 0 1 8.5 7z",
  terminal: "m5 7 5 5-5 5m8 .5h6",
  text: "M5 6.5h14M5 12h14M5 17.5h8",
  trash: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l.8 12.5h9.4L17.5 7",
  undo: "m8.5 5-4 4 4 4m-4-4H14a5 5 0 0 1 0 10h-4",
  video: `${SCREEN}M10.5 9.5v5l4-2.5z`,
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export const Spinner = () => <span class="spinner" aria-hidden="true" />;
