// A glTF document with what the public samples lack. Its images are files beside it.

const arrays = {
  corners: ["VEC3", [-1, 0, 0, 1, 0, 0, -1, 1, 0, 1, 1, 0]],
  uvs: ["VEC2", [0, 1, 1, 1, 0, 0, 1, 0]],
  colors: ["VEC3", [1, 1, 1, 1, 0.3, 0.3, 0.3, 1, 0.3, 0.3, 0.3, 1]],
  stretch: ["VEC3", [0, 0, 0, 0, 0, 0, 0, 0.6, -0.4, -0.5, 0.2, -0.4]],
  times: ["SCALAR", [0, 0.7]],
  weights: ["SCALAR", [0.3, 1]],
  gem: ["VEC3", [1, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, -1, 0, 1, 0, 0, -1, 0]],
  facets: ["SCALAR", [4, 1, 0, 4, 2, 1, 4, 3, 2, 4, 0, 3, 5, 0, 1, 5, 1, 2, 5, 2, 3, 5, 3, 0]],
};
const accessor = (name) => Object.keys(arrays).indexOf(name);
const stored = Object.entries(arrays).map(([name, [type, numbers]]) => {
  const [Numbers, componentType] = name === "facets" ? [Uint32Array, 5125] : [Float32Array, 5126];
  const count = numbers.length / (Number(type.at(-1)) || 1);
  return { type, componentType, count, bytes: Buffer.from(new Numbers(numbers).buffer) };
});
const glass = (baseColorFactor) => ({
  pbrMetallicRoughness: { baseColorFactor, metallicFactor: 0, roughnessFactor: 0.05 },
  extensions: { KHR_materials_transmission: { transmissionFactor: 1 } },
});
const gem = (material) => ({
  primitives: [
    { attributes: { POSITION: accessor("gem") }, indices: accessor("facets"), material },
  ],
});
const turned = { KHR_texture_transform: { rotation: 0.6, scale: [2, 2] } };

export const HANDMADE = {
  asset: { version: "2.0" },
  nodes: [
    { mesh: 0, translation: [-0.4, 0.7, -0.3] },
    { mesh: 1, translation: [0, 0.45, 0.9], scale: [0.45, 0.45, 0.45] },
    { mesh: 2, translation: [1.1, 0.45, 0.6], scale: [0.45, 0.45, 0.45] },
  ],
  meshes: [
    {
      primitives: [
        {
          mode: 5,
          attributes: {
            POSITION: accessor("corners"),
            TEXCOORD_0: accessor("uvs"),
            COLOR_0: accessor("colors"),
          },
          targets: [{ POSITION: accessor("stretch") }],
          material: 0,
        },
      ],
    },
    gem(1),
    gem(2),
  ],
  materials: [
    {
      pbrMetallicRoughness: { baseColorFactor: [0.3, 0.3, 0.3, 1], metallicFactor: 0.3 },
      normalTexture: { index: 0 },
      occlusionTexture: { index: 1, extensions: turned },
      emissiveTexture: { index: 1, extensions: turned },
      emissiveFactor: [0.1, 0.1, 0.1],
    },
    glass([0.9, 0.05, 0.1, 1]),
    glass([1, 1, 1, 1]),
  ],
  textures: [{ source: 0 }, { source: 1 }],
  images: [{ uri: "bumps.png" }, { uri: "stripes.png" }],
  animations: [
    {
      channels: [{ sampler: 0, target: { node: 0, path: "weights" } }],
      samplers: [{ input: accessor("times"), output: accessor("weights") }],
    },
  ],
  accessors: stored.map(({ bytes, ...layout }, bufferView) => ({ ...layout, bufferView })),
  bufferViews: stored.map(({ bytes }, buffer) => ({ buffer, byteLength: bytes.length })),
  buffers: stored.map(({ bytes }) => ({ uri: `data:;base64,${bytes.toString("base64")}` })),
};
