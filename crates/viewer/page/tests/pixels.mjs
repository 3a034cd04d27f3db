// Reads what the page draws, and makes pictures for it to show.
import { onScreen } from "./harness.mjs";

/** Gives the page `pixels()`, which draws the scene and returns its RGBA rows, top first. */
const equip = (page) =>
  page.evaluate(() => {
    globalThis.pixels ??= () => {
      const { renderer, scene, camera } = spatial.view;
      const { width, height } = renderer.domElement;
      renderer.render(scene, camera);
      const pen = new OffscreenCanvas(width, height).getContext("2d");
      pen.drawImage(renderer.domElement, 0, 0);
      return pen.getImageData(0, 0, width, height);
    };
  });

/** The red, green and blue that the scene has where a point of the world is on the screen. */
export async function colorAt(page, point) {
  await equip(page);
  const place = await onScreen(page, point);
  return page.evaluate(({ x, y }) => {
    const { data, width } = pixels();
    const start = 4 * (Math.floor(y) * width + Math.floor(x));
    return [...data.slice(start, start + 3)];
  }, place);
}

/** How many pixels would differ without a thing and its descendants. */
export async function coverage(page, id) {
  await equip(page);
  return page.evaluate((it) => {
    const thing = spatial.things.get(it);
    const { visible } = thing.facts;
    const [without, within] = [false, visible].map((shown) => {
      thing.facts.visible = shown;
      spatial.things.steer(thing, undefined);
      spatial.view.catchUp();
      return new Uint32Array(pixels().data.buffer);
    });
    return without.filter((pixel, index) => pixel !== within[index]).length;
  }, id);
}

/** A PNG of upright stripes. */
export async function png(page, width, height, colors) {
  const url = await page.evaluate(
    ([width, height, colors]) => {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const pen = canvas.getContext("2d");
      colors.forEach((color, index) => {
        pen.fillStyle = color;
        pen.fillRect((index * width) / colors.length, 0, width, height);
      });
      return canvas.toDataURL();
    },
    [width, height, colors],
  );
  return Buffer.from(url.split(",")[1], "base64");
}

/** The size of a JPEG, and the colour in its middle. */
export function inspect(page, jpeg) {
  return page.evaluate(async (bytes) => {
    const picture = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const { width, height } = picture;
    const pen = new OffscreenCanvas(width, height).getContext("2d");
    pen.drawImage(picture, 0, 0);
    return { width, height, middle: [...pen.getImageData(width / 2, height / 2, 1, 1).data] };
  }, Array.from(jpeg));
}
