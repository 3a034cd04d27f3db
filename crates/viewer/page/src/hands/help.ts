/** How to look around and handle things, in words for a person. */

export interface Controls {
  title: string;
  rows: readonly (readonly [input: string, does: string])[];
}

export const CONTROLS: readonly Controls[] = [
  {
    title: "Looking around",
    rows: [
      ["Drag", "Orbit"],
      ["Right-drag", "Pan"],
      ["Wheel", "Zoom"],
      ["F", "Frame the selection, or everything"],
    ],
  },
  {
    title: "Things",
    rows: [
      ["Click", "Select, or use a control"],
      ["Drag", "Move. Let go in motion to throw"],
      ["Shift + drag", "Lift"],
      ["R + drag", "Turn"],
      ["Wheel + drag", "Push away or pull closer"],
      ["Alt + wheel", "Resize"],
      ["Double-click, E", "Use a Figment"],
      ["Delete", "Remove"],
    ],
  },
  {
    title: "Keyboard, in the scene",
    rows: [
      ["Arrows", "Orbit. With Shift, pan"],
      ["+ −", "Zoom. With Alt, resize the selection"],
      ["Alt + arrows", "Move the selection, or its slider"],
      ["Page Up, Page Down", "Raise or lower it"],
      [", .", "Turn it"],
      ["[ ]", "Select the previous or next thing"],
      ["Enter", "Use it"],
    ],
  },
  {
    title: "Touch",
    rows: [
      ["Two fingers", "Pan and zoom"],
      ["Hold a thing and pinch", "Resize and turn it"],
      ["Double-tap", "Use a Figment"],
    ],
  },
  {
    title: "Headset",
    rows: [
      ["Trigger, grip or pinch", "Select, press or hold, near or far"],
      ["Both hands", "Resize and turn"],
      ["A, X or a double pinch", "Use a Figment"],
      ["B, Y or a long pinch on nothing", "Open the menu"],
      ["Stick, while holding", "Push, pull and turn"],
      ["Sticks, in VR", "Walk with the left, turn with the right"],
      ["Trigger or pinch on the floor, in VR", "Go there"],
    ],
  },
];
