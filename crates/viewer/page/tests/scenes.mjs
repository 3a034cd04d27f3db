// Varied scenes, each built around the origin. `samples` names the public models that one needs.

const at = (...position) => ({ position });
const solid = (id, shape, size, position, material = {}) => ({
  id,
  geometry: { shape, size: size.length ? size : [size, size, size] },
  transform: { position },
  material,
});
const model = (id, fit, position, turn = 0) => ({
  id,
  kind: "asset",
  asset: { url: `/workspace/${id}.glb`, fit },
  transform: { position, rotation: [0, turn, 0] },
});
const range = (length, make) => Array.from({ length }, (_, index) => make(index));

const SHAPES = ["box", "sphere", "cylinder", "cone", "torus"];
const COLORS = ["#d04030", "#30a050", "#3060d0", "#e0b030", "#f0f0f0"];
const shapes = SHAPES.map((shape, i) =>
  solid(shape, shape, 0.7, [(i % 3) - 1 + (i > 2) / 2, 0.35, i > 2 ? 0.6 : -0.5], {
    color: COLORS[i],
  }),
);
const floor = solid("floor", "box", [3, 0.1, 2.4], [0, -0.05, 0], { color: "#908878" });
const balls = range(12, (i) =>
  solid(`ball${i}`, "sphere", 0.6, [(i % 4) * 0.7 - 1.05, 0.3 + (i >> 2) * 0.62, 0], {
    color: COLORS[2 + (i >> 2)],
    metalness: i < 4 ? 0 : 1,
    roughness: [0.05, 0.3, 0.6, 1][i % 4],
  }),
);
const corners = [-0.6, 0, 0, 0.6, 0, 0, 0, 0, -0.8, 0, 0.9, -0.3];

export const SCENES = [
  { name: "shapes and their shadows", entities: shapes },
  { name: "metal from polished to rough", entities: balls, eye: [0.6, 1.3, 4.2], aim: [0, 0.9, 0] },
  {
    name: "lamps, glow and see-through things at night",
    preset: "night",
    entities: [
      floor,
      ...shapes.slice(0, 3),
      solid("ember", "sphere", 0.4, [0.8, 0.2, 0.6], { emissive: "#ff6020", glow: 2 }),
      solid("pane", "box", [1.2, 1, 0.05], [-0.5, 0.5, 0.7], { color: "#80c0ff", opacity: 0.55 }),
      {
        id: "lamp",
        kind: "light",
        material: { color: "#ffd9a0", glow: 3 },
        transform: at(0, 1.2, 0.4),
      },
    ],
  },
  {
    name: "a low sun",
    surroundings: { sky: { elevation: 12, azimuth: 230 } },
    entities: [floor, ...shapes],
    eye: [2.5, 0.9, 3.5],
  },
  {
    name: "instances in fog",
    preset: "nature",
    surroundings: { fog: { density: 0.14, color: "#c8d8d0" } },
    entities: [
      {
        id: "trees",
        geometry: {
          shape: "cone",
          size: [0.6, 1.4, 0.6],
          instances: range(48, (i) => [(i % 6) - 3.5, 0.7, -1.1 * Math.floor(i / 6)]),
        },
        material: { color: "#206030" },
      },
    ],
  },
  {
    name: "a panorama in mirrors",
    surroundings: { sky: { type: "panorama", url: "/workspace/stripes.png", rotation: 1 } },
    entities: balls.slice(4),
    aim: [0, 1.1, 0],
  },
  {
    name: "words, controls, lines and a picture",
    preset: "workshop",
    entities: [
      {
        id: "tent",
        geometry: { shape: "mesh", vertices: corners, indices: [0, 1, 3, 1, 2, 3, 2, 0, 3] },
        transform: at(-0.7, 0, 0.3),
      },
      { id: "rope", geometry: { shape: "line", vertices: corners }, transform: at(0.6, 0.1, 0.6) },
      { id: "words", kind: "text", text: { content: "Base camp" }, transform: at(-0.7, 1.8, 0) },
      {
        id: "note",
        kind: "text",
        text: { content: "Pole", style: "callout" },
        transform: at(-0.7, 0.9, 0),
      },
      {
        id: "slider",
        kind: "control",
        control: { type: "slider", label: "Wind", value: 0.3 },
        geometry: { size: [1.2, 0.4, 0.02] },
        transform: at(0.7, 1.4, 0),
      },
      {
        id: "flag",
        kind: "asset",
        asset: { url: "/workspace/stripes.png", format: "image", fit: 1.4 },
        transform: at(0.7, 0.7, -0.2),
      },
    ],
    eye: [0.5, 1.3, 4],
    aim: [0, 0.8, 0],
  },
  {
    name: "a morph, vertex colours, maps and gems",
    entities: [
      {
        id: "handmade",
        kind: "asset",
        asset: { url: "/workspace/handmade.gltf", normalize: false },
      },
      solid("wall", "box", [3, 0.3, 0.1], [0, 0.6, -1], { color: "#e0b030" }),
    ],
  },
  { name: "a skin in motion", samples: ["Fox"], entities: [model("Fox", 3, [0, 0.76, 0], -0.8)] },
  {
    name: "textures, normal maps and cut-outs",
    samples: ["AlphaBlendModeTest"],
    entities: [model("AlphaBlendModeTest", 4, [0, 0.6, 0], 0.2)],
  },
  {
    name: "glass and a mirrored model",
    preset: "cozy",
    samples: ["GlassTable", "AlienMirroredUnicode"],
    entities: [
      model("GlassTable", 2.4, [0.4, 0.42, 0], 1),
      model("AlienMirroredUnicode", 1.6, [-1.2, 0.8, 0], 3),
    ],
  },
  {
    name: "Draco and instancing",
    samples: ["CarbonSphereDraco", "SimpleInstancing"],
    entities: [
      model("CarbonSphereDraco", 1.2, [-0.7, 0.6, 1]),
      model("SimpleInstancing", 1.2, [1, 0.6, 0.4]),
    ],
  },
];
