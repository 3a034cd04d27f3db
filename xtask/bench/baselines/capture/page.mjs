// The scenes of the capture baseline, and one capture of them. Colours are linear.
/// <reference lib="dom" />
import * as THREE from "three";

/** @typedef {[number, number, number]} Rgb */

/**
 * @param {THREE.BufferGeometry} geometry
 * @param {Rgb} rgb
 * @param {number} roughness
 * @param {number} metalness
 */
function solid(geometry, rgb, roughness, metalness) {
  const color = new THREE.Color(...rgb);
  const material = new THREE.MeshStandardMaterial({ color, roughness, metalness });
  return Object.assign(new THREE.Mesh(geometry, material), {
    castShadow: true,
    receiveShadow: true,
  });
}

function primitives() {
  const shapes = [
    new THREE.BoxGeometry(0.3, 0.3, 0.3),
    new THREE.SphereGeometry(0.15, 32, 16),
    new THREE.CylinderGeometry(0.15, 0.15, 0.3, 32),
    new THREE.ConeGeometry(0.15, 0.3, 32),
  ];
  return Array.from({ length: 100 }, (_, i) => {
    const wave = (/** @type {number} */ phase) => 0.45 + 0.4 * Math.cos(0.7 * i + phase);
    const roughness = 0.25 + 0.15 * (i % 5);
    const mesh = solid(shapes[i % 4], [wave(0), wave(2), wave(4)], roughness, i % 3 ? 0 : 0.5);
    mesh.position.set(((i % 10) - 4.5) * 0.5, 0.15, (Math.floor(i / 10) - 4.5) * 0.5);
    mesh.rotation.y = 0.37 * i;
    return mesh;
  });
}

function knot() {
  const geometry = new THREE.TorusKnotGeometry(1, 0.3, 1000, 250);
  return [solid(geometry, [0.8, 0.35, 0.15], 0.35, 0.3).translateY(1.9)];
}

/** @param {THREE.Object3D[]} things */
function staged(things) {
  const floor = solid(new THREE.PlaneGeometry(12, 12), [0.4, 0.4, 0.4], 0.9, 0);
  floor.rotateX(-Math.PI / 2).castShadow = false;
  const sun = new THREE.DirectionalLight(0xffffff, 3);
  sun.position.set(3, 6, 2);
  sun.castShadow = true;
  sun.shadow.mapSize.set(2048, 2048);
  sun.shadow.normalBias = 0.01;
  Object.assign(sun.shadow.camera, { left: -4, right: 4, top: 4, bottom: -4, near: 1, far: 14 });
  const [sky, ground] = [new THREE.Color(0.8, 0.9, 1), new THREE.Color(0.3, 0.25, 0.2)];
  const scene = new THREE.Scene().add(...things, floor, sun);
  scene.background = new THREE.Color(0.05, 0.06, 0.08);
  return scene.add(new THREE.HemisphereLight(sky, ground, 1));
}

/**
 * Builds a scene. Gives the name of the driver, and a function that times a capture.
 * @param {string} name
 */
export function prepare(name) {
  const scene = staged(name === "mesh" ? knot() : primitives());
  const aim = new THREE.Vector3(0, name === "mesh" ? 1.9 : 0.15, 0);
  const elevations = [15, 15, 85, 25];
  const cameras = [0, 90, 0, 35].map((azimuth, i) => {
    const [down, around] = [90 - elevations[i], azimuth].map(THREE.MathUtils.degToRad);
    const camera = new THREE.PerspectiveCamera(45, 1, 0.1, 100);
    camera.position.setFromSphericalCoords(6.5, down, around).add(aim);
    camera.lookAt(aim);
    return camera;
  });
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(1024, 1024);
  renderer.shadowMap.enabled = true;
  renderer.shadowMap.autoUpdate = false;
  const capture = () => {
    const start = performance.now();
    renderer.shadowMap.needsUpdate = true;
    for (const camera of cameras) {
      renderer.render(scene, camera);
      renderer.domElement.toDataURL("image/jpeg", 0.85);
    }
    return performance.now() - start;
  };
  const gl = renderer.getContext();
  const info = gl.getExtension("WEBGL_debug_renderer_info");
  return { driver: String(info && gl.getParameter(info.UNMASKED_RENDERER_WEBGL)), capture };
}
