/** The small pieces of which the rest is built. */

import type { ButtonHTMLAttributes, ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Icon, type IconName } from "./icons";

interface Children {
  children?: ComponentChildren;
}

type IconButtonProps = { icon: IconName; label: string } & ButtonHTMLAttributes<HTMLButtonElement>;

export function IconButton({ icon, label, class: kind = "", ...rest }: IconButtonProps) {
  return (
    <button type="button" class={`tool ${kind}`} aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

export function Button({ class: kind = "", ...rest }: ButtonHTMLAttributes<HTMLButtonElement>) {
  return <button type="button" class={`button ${kind}`} {...rest} />;
}

export function Download({ href, children }: { href: string } & Children) {
  return (
    <a class="button" href={href} download>
      <Icon name="download" />
      <span class="clip">{children}</span>
    </a>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string } & Children) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Problem({ children }: Children) {
  return (
    <p class="problem">
      <Icon name="alert" />
      <span>{children}</span>
    </p>
  );
}

/** Text to be taken as it is, with a button that copies it where the browser allows that. */
export function Snippet({ text }: { text: string }) {
  const [isCopied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true), Boolean);
  return (
    <div class="snippet">
      <pre>{text}</pre>
      {isSecureContext && (
        <IconButton
          icon={isCopied ? "check" : "copy"}
          label="Copy"
          onClick={copy}
          onBlur={() => setCopied(false)}
        />
      )}
    </div>
  );
}

type DialogProps = { title: string; class?: string; onClose(): void } & Children;

/** Open for as long as it is rendered. */
export function Dialog({ title, class: kind = "", onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class={`surface ${kind}`}
      closedby="any"
      aria-label={title}
      onClose={onClose}
    >
      <header class="heading">
        <h2 class="clip">{title}</h2>
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </header>
      <div class="scroll">{children}</div>
    </dialog>
  );
}

/** Makes something that lasts until `key` changes or the component goes. */
export function useDisposable<T extends { dispose(): void }>(make: () => T, key?: unknown): T {
  const made = useMemo(make, [key]);
  useLayoutEffect(() => () => made.dispose(), [made]);
  return made;
}

/** Keeps a scrolling element at its end as its one child grows, unless the person has scrolled back. */
export function useTail() {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const box = ref.current;
    if (!box?.firstElementChild) return;
    let end = 0;
    const observer = new ResizeObserver(() => {
      const wasAtEnd = box.scrollTop >= end - 24;
      end = box.scrollHeight - box.clientHeight;
      if (wasAtEnd) box.scrollTop = end;
    });
    // What a person unfolds stays where it is.
    box.onclick = ({ target }) => {
      if (target instanceof Element && target.closest("summary")) end = Number.POSITIVE_INFINITY;
    };
    for (const element of [box, box.firstElementChild]) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return ref;
}

export function sizeInWords(bytes: number): string {
  const [unit, size] = bytes < 2 ** 20 ? ["KB", 2 ** 10] : ["MB", 2 ** 20];
  return `${Math.ceil(bytes / size)} ${unit}`;
}
