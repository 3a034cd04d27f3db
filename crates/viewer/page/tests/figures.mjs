// Writes small humanoids: a VRM, a GLB with Mixamo's names, and clips in glTF and FBX.
import { BoxGeometry, Matrix4, Quaternion, Vector3 } from "three";

/** VRM's name, Mixamo's, the parent, and the offset from it in metres. */
const BONES = [
  ["hips", "Hips", undefined, [0, 0.9, 0]],
  ["spine", "Spine", "hips", [0, 0.15, 0]],
  ["head", "Head", "spine", [0, 0.4, 0]],
  ...[
    ["left", "Left", 1],
    ["right", "Right", -1],
  ].flatMap(([side, Side, x]) => [
    [`${side}Eye`, `${Side}Eye`, "head", [0.04 * x, 0.1, 0.1]],
    [`${side}UpperArm`, `${Side}Arm`, "spine", [0.18 * x, 0.3, 0]],
    [`${side}LowerArm`, `${Side}ForeArm`, `${side}UpperArm`, [0.27 * x, 0, 0]],
    [`${side}Hand`, `${Side}Hand`, `${side}LowerArm`, [0.25 * x, 0, 0]],
    [`${side}UpperLeg`, `${Side}UpLeg`, "hips", [0.1 * x, -0.04, 0]],
    [`${side}LowerLeg`, `${Side}Leg`, `${side}UpperLeg`, [0, -0.4, 0]],
    [`${side}Foot`, `${Side}Foot`, `${side}LowerLeg`, [0, -0.4, 0]],
  ]),
];
const indexOf = (name) => BONES.findIndex(([it]) => it === name);
const aboutZ = (angle) => new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), angle);

/** The clip "Salute" holds the left arm straight up and the hips a tenth lower, for a minute. */
const SECONDS = 60;

/**
 * A figure of boxes. As `vrm`, it has a smile, a blink and eyes. Otherwise it has the clip, and is
 * awkward as exports are: in centimetres, with each bone's axes askew, and its arms lowered at rest.
 */
export function figure({ vrm = false } = {}) {
  const chunks = [];
  const [bufferViews, accessors] = [[], []];
  const store = (values, type, width) => {
    const data = Buffer.from(Float32Array.from(values).buffer);
    const byteOffset = chunks.reduce((sum, { length }) => sum + length, 0);
    const lane = (at) => [...new Float32Array(values)].filter((_, index) => index % width === at);
    const bound = (pick) => Array.from({ length: width }, (_, at) => pick(...lane(at)));
    chunks.push(data);
    const bufferView = bufferViews.push({ buffer: 0, byteOffset, byteLength: data.length }) - 1;
    const [count, min, max] = [values.length / width, bound(Math.min), bound(Math.max)];
    return accessors.push({ bufferView, componentType: 5126, type, count, min, max }) - 1;
  };

  const unit = vrm ? 1 : 100;
  const askew = (index) =>
    vrm || index < 0 ? new Quaternion() : new Quaternion(index % 3, 1, index % 2, 2).normalize();
  const local = (index, turn) =>
    askew(indexOf(BONES[index][2])).invert().multiply(turn).multiply(askew(index)).toArray();
  const droop = { leftUpperArm: -0.7, rightUpperArm: 0.7 };
  const meshes = [];
  const nodes = BONES.map(([name, mixamo, parent, offset], index) => {
    const below = BONES.filter((it) => it[2] === name);
    const end = new Vector3(...(name === "head" ? [0, 0.2, 0] : (below[0]?.[3] ?? [0, 0, 0.03])));
    const girth = { head: 0.14, spine: 0.16, leftEye: 0.03, rightEye: 0.03 }[name] ?? 0.08;
    const box = new BoxGeometry(...end.toArray().map((it) => Math.abs(it) + girth))
      .translate(...end.divideScalar(2))
      .applyMatrix4(new Matrix4().makeScale(unit, unit, unit))
      .applyQuaternion(askew(index).invert());
    const { array } = box.toNonIndexed().getAttribute("position");
    const primitive = { attributes: { POSITION: store(array, "VEC3", 3) }, material: 0 };
    if (vrm && name === "head") {
      const target = {
        POSITION: store(
          Array.from(array, (it) => it / 10),
          "VEC3",
          3,
        ),
      };
      primitive.targets = [target, target];
    }
    const place = new Vector3(...offset).applyQuaternion(askew(indexOf(parent)).invert());
    return {
      name: vrm ? name : `mixamorig:${mixamo}`,
      mesh: meshes.push({ primitives: [primitive] }) - 1,
      translation: place.multiplyScalar(unit).toArray(),
      rotation: local(index, aboutZ(vrm ? 0 : (droop[name] ?? 0))),
      ...(below.length && { children: below.map(([it]) => indexOf(it)) }),
    };
  });
  nodes.push({ name: "Armature", scale: [1 / unit, 1 / unit, 1 / unit], children: [0] });

  const [input, arm] = [store([0, SECONDS], "SCALAR", 1), indexOf("leftUpperArm")];
  const held = (value) => ({
    input,
    output: store([...value, ...value], `VEC${value.length}`, value.length),
  });
  const salute = {
    name: "Salute",
    samplers: [held(local(arm, aboutZ(Math.PI / 2))), held([0, 0.81 * unit, 0])],
    channels: [
      { sampler: 0, target: { node: arm, path: "rotation" } },
      { sampler: 1, target: { node: 0, path: "translation" } },
    ],
  };
  const morph = (index) => ({ morphTargetBinds: [{ node: indexOf("head"), index, weight: 1 }] });
  const VRMC_vrm = {
    specVersion: "1.0",
    meta: { name: "Boxes", authors: ["Nobody"], licenseUrl: "https://vrm.dev/licenses/1.0/" },
    humanoid: { humanBones: Object.fromEntries(BONES.map(([name], node) => [name, { node }])) },
    expressions: { preset: { happy: morph(0), blink: morph(1) } },
    lookAt: { type: "bone" },
  };
  const binary = Buffer.concat(chunks);
  return glb(binary, {
    asset: { version: "2.0" },
    scenes: [{ nodes: [nodes.length - 1] }],
    materials: [
      { pbrMetallicRoughness: { baseColorFactor: [0.8, 0.4, 0.2, 1], metallicFactor: 0 } },
    ],
    buffers: [{ byteLength: binary.length }],
    ...{ nodes, meshes, bufferViews, accessors },
    ...(vrm
      ? { extensionsUsed: ["VRMC_vrm"], extensions: { VRMC_vrm } }
      : { animations: [salute] }),
  });
}

function glb(binary, document) {
  const text = JSON.stringify(document);
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const word = (number) => Buffer.from(Uint32Array.of(number).buffer);
  const head = ["glTF", word(2), word(28 + json.length + binary.length)];
  const parts = [...head, word(json.length), "JSON", json, word(binary.length), "BIN\0", binary];
  return Buffer.concat(parts.map((it) => Buffer.from(it)));
}

/** The same clip as text FBX, with a skeleton and no mesh. */
export function fbx() {
  const block = (head, ...lines) => [`${head} {`, ...lines.flat().map((it) => `\t${it}`), "}"];
  const models = BONES.flatMap(([, name, , offset], index) =>
    block(
      `Model: ${100 + index}, "Model::mixamorig:${name}", "LimbNode"`,
      block(
        "Properties70: ",
        `P: "Lcl Translation", "Lcl Translation", "", "A",${offset.map((it) => 100 * it)}`,
      ),
    ),
  );
  const curves = [
    ["R", "Lcl Rotation", "leftUpperArm", [0, 0, 90]],
    ["T", "Lcl Translation", "hips", [0, 81, 0]],
  ].map(([kind, property, bone, values], index) => {
    const id = 10 * (index + 1);
    const curve = (value, axis) =>
      block(
        `AnimationCurve: ${id + 1 + axis}, "AnimCurve::", ""`,
        block("KeyTime: *2", `a: 0,${SECONDS * 46_186_158_000}`),
        block("KeyValueFloat: *2", `a: ${value},${value}`),
      );
    return {
      objects: [
        ...block(`AnimationCurveNode: ${id}, "AnimCurveNode::${kind}", ""`),
        ...values.flatMap(curve),
      ],
      links: [
        `C: "OO",${id},2`,
        `C: "OP",${id},${100 + indexOf(bone)}, "${property}"`,
        ...[..."XYZ"].map((name, axis) => `C: "OP",${id + 1 + axis},${id}, "d|${name}"`),
      ],
    };
  });
  return [
    "; FBX 7.4.0 project file",
    ...block("FBXHeaderExtension: ", "FBXVersion: 7400"),
    ...block(
      "Objects: ",
      models,
      block('AnimationStack: 1, "AnimStack::Salute", ""'),
      block('AnimationLayer: 2, "AnimLayer::Base", ""'),
      ...curves.map(({ objects }) => objects),
    ),
    ...block(
      "Connections: ",
      BONES.map(([, , up], index) => `C: "OO",${100 + index},${up ? 100 + indexOf(up) : 0}`),
      'C: "OO",2,1',
      ...curves.map(({ links }) => links),
    ),
  ].join("\n");
}
