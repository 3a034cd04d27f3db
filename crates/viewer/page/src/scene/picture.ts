/** The person's view as a JPEG. The scene is drawn afresh, so no pixel of a room can be in it. */

import { PerspectiveCamera, SRGBColorSpace, WebGLRenderTarget } from "three";
import type { Picture } from "../wire";
import type { View } from "./view";

const QUALITY = 0.88;
/** What shows where a headset would show the room. */
const NO_ROOM = "#4d5465";

/** `size` is the longer side, in pixels. */
export function takePicture(view: View, size: number): Picture {
  view.catchUp();
  const viewpoint = view.viewpoint();
  const { aspect } = viewpoint;
  const width = Math.max(1, Math.round(size * Math.min(aspect, 1)));
  const height = Math.max(1, Math.round(size / Math.max(aspect, 1)));

  const [drawn, picture] = [context(width, height), context(width, height)];
  drawn.putImageData(new ImageData(draw(view, width, height), width), 0, 0);
  picture.fillStyle = NO_ROOM;
  picture.fillRect(0, 0, width, height);
  // WebGL's rows run upwards.
  picture.setTransform(1, 0, 0, -1, 0, height);
  picture.drawImage(drawn.canvas, 0, 0);
  return { url: picture.canvas.toDataURL("image/jpeg", QUALITY), viewpoint };
}

function draw(view: View, width: number, height: number): Uint8ClampedArray<ArrayBuffer> {
  const { renderer, scene, overlay } = view;
  const [eye, camera] = [view.eye(), new PerspectiveCamera()];
  eye.matrixWorld.decompose(camera.position, camera.quaternion, camera.scale);
  camera.projectionMatrix.copy(eye.projectionMatrix);
  camera.projectionMatrixInverse.copy(eye.projectionMatrix).invert();

  // three.js tone-maps and encodes only for the screen, and for targets that say they are one.
  const target = new WebGLRenderTarget(width, height, {
    samples: 4,
    colorSpace: SRGBColorSpace,
    internalFormat: "RGBA8",
  });
  Object.assign(target, { isXRRenderTarget: true });
  const pixels = new Uint8Array(4 * width * height);
  const before = renderer.getRenderTarget();
  [renderer.xr.enabled, overlay.visible] = [false, false];
  try {
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    renderer.readRenderTargetPixels(target, 0, 0, width, height, pixels);
  } finally {
    [renderer.xr.enabled, overlay.visible] = [true, true];
    renderer.setRenderTarget(before);
    target.dispose();
  }
  return new Uint8ClampedArray(pixels.buffer);
}

/** A blank canvas to draw on. */
export function context(width: number, height: number): CanvasRenderingContext2D {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const drawing = canvas.getContext("2d");
  if (!drawing) throw new Error("The browser has no memory left for a canvas.");
  return drawing;
}
