/** Markdown and charts, whose libraries are loaded when first needed. */

import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { reason } from "../reason";
import { Problem } from "../ui/parts";

/** Fills an element from `content` once a module is in, and returns why that failed, if it did. */
function useDrawn<Module, Target>(
  target: RefObject<Target>,
  content: string,
  load: () => Promise<Module>,
  draw: (module: Module, target: Target) => (() => void) | undefined,
): string | undefined {
  const [fault, setFault] = useState<string>();
  useEffect(() => {
    let isWanted = true;
    let erase: (() => void) | undefined;
    const finish = (module: Module) => {
      if (!isWanted || !target.current) return;
      setFault(undefined);
      erase = draw(module, target.current);
    };
    load()
      .then(finish)
      .catch((error) => setFault(reason(error)));
    return () => {
      isWanted = false;
      erase?.();
    };
  }, [content]);
  return fault;
}

export function Markdown({ text }: { text: string }) {
  const box = useRef<HTMLDivElement>(null);
  const fault = useDrawn(
    box,
    text,
    () => import("./markup"),
    ({ fromMarkdown }, box) => void box.replaceChildren(fromMarkdown(text)),
  );
  return (
    <>
      <div class="prose" ref={box} hidden={!!fault} />
      {fault && <p class="verbatim">{text}</p>}
    </>
  );
}

export function Chart({ content }: { content: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const fault = useDrawn(
    canvas,
    content,
    () => import("./chart"),
    ({ drawChart }, canvas) => drawChart(canvas, content),
  );
  return (
    <>
      {fault && <Problem>{fault}</Problem>}
      <div class="chart" hidden={!!fault}>
        <canvas ref={canvas} />
      </div>
    </>
  );
}
