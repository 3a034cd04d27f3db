/** Rounded shapes in plain colours, which merge into one mesh. */

import {
  BufferAttribute,
  type BufferGeometry,
  CapsuleGeometry,
  Color,
  MeshStandardMaterial,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";
import type { Triple } from "./skeleton";

export const CREAM = "#f1ece4";
export const PERIWINKLE = "#5563f0";
export const NAVY = "#3d4478";
export const CORAL = "#ff6a4d";
export const AMBER = "#ffb62e";
export const SKY = "#4fd4ff";

/** Every surface gives off this much of its colour, so that the body shows on the darkest night. */
const LEAST_GLOW = 0.1;

/** An egg with these radii. As `squareness` grows past 2, it becomes a box with round edges. */
export function pebble(radii: Triple, at: Triple, squareness = 2): BufferGeometry {
  const detail = Math.max(...radii) > 0.1 ? 20 : 8;
  const shape = new SphereGeometry(1, 2 * detail, Math.round(1.5 * detail));
  const [position, normal] = [shape.getAttribute("position"), shape.getAttribute("normal")];
  const point = new Vector3();
  const raise = (it: number) => Math.sign(it) * Math.abs(it) ** (2 / squareness);
  const slope = (it: number) => Math.sign(it) * Math.abs(it) ** (2 - 2 / squareness);
  for (let index = 0; index < position.count; index++) {
    const { x, y, z } = point.fromBufferAttribute(position, index);
    position.setXYZ(index, raise(x), raise(y), raise(z));
    normal.setXYZ(index, slope(x), slope(y), slope(z));
  }
  return shape.scale(...radii).translate(...at);
}

/** A rod with round ends. */
export function rod(from: Triple, to: Triple, radius: number): BufferGeometry {
  const along = new Vector3(...to).sub(new Vector3(...from));
  const length = along.length();
  const turn = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), along.normalize());
  return new CapsuleGeometry(radius, length, 4, 12)
    .translate(0, length / 2, 0)
    .applyQuaternion(turn)
    .translate(...from);
}

/** Gives every vertex of a shape the same value of an attribute. */
export function fill(shape: BufferGeometry, name: string, value: number[]): BufferGeometry {
  const length = shape.getAttribute("position").count * value.length;
  const values = Float32Array.from({ length }, (_, index) => value[index % value.length] ?? 0);
  return shape.setAttribute(name, new BufferAttribute(values, value.length));
}

export function dye(shape: BufferGeometry, color: string, glow = LEAST_GLOW): BufferGeometry {
  return fill(fill(shape, "color", new Color(color).toArray()), "glow", [glow]);
}

/** The material for dyed shapes. A faint rim of light parts them from a dark sky. */
export function glaze(): MeshStandardMaterial {
  const material = new MeshStandardMaterial({ vertexColors: true, roughness: 0.5 });
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = shader.vertexShader.replace(
      "void main() {",
      "attribute float glow; varying float vGlow; void main() { vGlow = glow;",
    );
    shader.fragmentShader = `varying float vGlow;\n${shader.fragmentShader}`.replace(
      "#include <emissivemap_fragment>",
      `float rim = pow(1.0 - saturate(dot(normal, normalize(vViewPosition))), 2.0);
      totalEmissiveRadiance = diffuseColor.rgb * vGlow + vec3(0.1, 0.12, 0.22) * rim;`,
    );
  };
  return material;
}
