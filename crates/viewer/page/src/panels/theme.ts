/** The look of the style sheet, for what is drawn on a canvas. */

export const INK = "#f2f3f8";
export const MUTED = "#a3a8bd";
export const SURFACE = "#171922";
export const DANGER = "#ff6b7a";
export const FONT = "system-ui, sans-serif";
export const MONO = "ui-monospace, Menlo, Consolas, monospace";
