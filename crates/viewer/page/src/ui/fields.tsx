/** Inputs for values that the world holds, and may change while a person is at them. */

import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useState } from "preact/hooks";

interface Bound<T> {
  label: string;
  value: T;
  disabled?: boolean;
  /** Resolves once `value` is what the world made of it. */
  commit(value: T): Promise<unknown>;
}

type Input = Pick<InputHTMLAttributes, "type" | "min" | "max" | "step" | "maxLength">;

/** What is being entered is shown in place of the value until it is committed, or given up with Esc. */
export function Field({ label, value, commit, ...rest }: Bound<string> & Input) {
  const [draft, setDraft] = useState<string>();
  const settle = async (entered: string) => {
    if (entered !== value) await commit(entered);
    setDraft((latest) => (latest === entered ? undefined : latest));
  };
  const revert = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || draft === undefined) return;
    event.preventDefault();
    setDraft(undefined);
  };
  return (
    <input
      aria-label={label}
      {...(rest as InputHTMLAttributes<HTMLInputElement>)}
      value={draft ?? value}
      onInput={({ currentTarget }) => setDraft(currentTarget.value)}
      onChange={({ currentTarget }) => settle(currentTarget.value)}
      onKeyDown={revert}
    />
  );
}

export function NumberField({ value, commit, ...rest }: Bound<number> & Input) {
  return (
    <Field
      type="number"
      step="any"
      {...rest}
      value={String(Number(value.toFixed(4)))}
      commit={async (text) => text !== "" && commit(Number(text))}
    />
  );
}

export function Slider({ unit, ...field }: Bound<number> & Input & { unit?: string }) {
  return (
    <>
      <NumberField {...field} type="range" />
      <span class="amount">
        {Number(field.value.toFixed(3))} {unit}
      </span>
    </>
  );
}

export function Switch({ label, value, disabled, commit }: Bound<boolean>) {
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-label={label}
      aria-checked={value}
      disabled={disabled}
      onClick={() => commit(!value)}
    />
  );
}

/** A caption beside inputs that have names of their own. */
export function Row({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <span class="clip" title={label}>
        {label}
      </span>
      <div class="row">{children}</div>
    </div>
  );
}
