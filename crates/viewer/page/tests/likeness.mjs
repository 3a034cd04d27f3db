// Measures how alike a capture and the page's own frame are. Pictures are `data:` URLs of JPEGs.

/** The page's frame from a capture's camera, compressed as a capture is. */
export const frame = (page, { position, quaternion }, lookAt) =>
  page.evaluate(
    ([position, quaternion, lookAt]) => {
      const { view } = spatial;
      const { camera, focus, renderer, scene } = view;
      camera.position.fromArray(position);
      camera.quaternion.fromArray(quaternion);
      camera.fov = 40;
      camera.updateProjectionMatrix();
      focus.fromArray(lookAt);
      view.catchUp();
      view.overlay.visible = false;
      renderer.render(scene, camera);
      return renderer.domElement.toDataURL("image/jpeg", 0.88);
    },
    [position, quaternion, lookAt],
  );

/**
 * Each side is three pictures: as it is, before a white sky and before a black one. A silhouette is
 * wherever less than half of the sky gets through. Differences of colour are means, out of 255.
 */
export const compare = (page, sides) =>
  page.evaluate(async (sides) => {
    const read = async (url) => {
      const picture = Object.assign(new Image(), { src: url });
      await picture.decode();
      const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
      pen.drawImage(picture, 0, 0);
      return pen.getImageData(0, 0, picture.width, picture.height).data;
    };
    const [ours, theirs] = await Promise.all(sides.map((side) => Promise.all(side.map(read))));
    const apart = (one, other, at) =>
      [at, at + 1, at + 2].reduce((sum, it) => sum + Math.abs(one[it] - other[it]) / 3, 0);
    const pixels = ours[0].length / 4;
    let [both, either, everywhere, within] = [0, 0, 0, 0];
    for (let at = 0; at < 4 * pixels; at += 4) {
      const inside = [ours, theirs].map(([, white, black]) => apart(white, black, at) < 128);
      const difference = apart(ours[0], theirs[0], at);
      everywhere += difference;
      if (!inside.includes(true)) continue;
      either += 1;
      within += difference;
      if (!inside.includes(false)) both += 1;
    }
    return {
      filled: either / pixels,
      overlap: both / either,
      everywhere: everywhere / pixels,
      within: within / either,
    };
  }, sides);
