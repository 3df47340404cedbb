import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { shareable } from "../routes";
import { playerName } from "../storage";

export function Panel(props: { title: string; id?: string; children: ComponentChildren }) {
  const { title, id, children } = props;
  return (
    <section id={id} class="panel" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

interface SelectProps<T> {
  label: string;
  value: T;
  choices: readonly (readonly [T, string])[];
  onChange: (value: T) => void;
}

export function Select<T>({ label, value, choices, onChange }: SelectProps<T>) {
  return (
    <label class="field">
      <span>{label}</span>
      <select
        aria-label={label}
        value={choices.findIndex(([choice]) => choice === value)}
        onChange={({ currentTarget }) => {
          const chosen = choices[currentTarget.selectedIndex];
          if (chosen) onChange(chosen[0]);
        }}
      >
        {choices.map(([choice, title], index) => (
          <option key={choice} value={index}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}

interface InputProps {
  label: string;
  value: string;
  type?: "date";
  placeholder?: string;
  onChange: (value: string) => void;
}

export function Input({ label, onChange, ...attributes }: InputProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <input {...attributes} onInput={({ currentTarget }) => onChange(currentTarget.value)} />
    </label>
  );
}

interface CheckProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Check({ label, checked, onChange }: CheckProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="checkbox"
        checked={checked}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
    </label>
  );
}

export function NameField() {
  return (
    <label class="field">
      <span>Your name</span>
      <input
        placeholder="Optional"
        maxLength={40}
        defaultValue={playerName.get()}
        onInput={({ currentTarget }) => playerName.set(currentTarget.value)}
      />
    </label>
  );
}

export function ShareLink({ label, address }: { label: string; address: string }) {
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState("");
  const link = shareable(address);
  async function copy() {
    field.current?.select();
    try {
      await navigator.clipboard.writeText(link);
      setCopied(link);
    } catch {
      // Only pages on HTTPS or loopback have `clipboard`.
      if (document.execCommand("copy")) setCopied(link);
    }
  }
  return (
    <div class="share">
      <input ref={field} readOnly value={link} aria-label={label} />
      <button type="button" onClick={copy}>
        {copied === link ? "Copied" : "Copy link"}
      </button>
    </div>
  );
}

/** The main button of a summary or a question, which draws the keyboard and the eye to it. */
export function MainButton(props: { onClick: () => void; busy?: boolean; children: string }) {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    button.current?.focus({ preventScroll: true });
    button.current?.closest(".felt")?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <button
      ref={button}
      type="button"
      class="primary"
      disabled={props.busy}
      onClick={props.onClick}
    >
      {props.children}
    </button>
  );
}

interface ConfirmationProps {
  warning?: string;
  /** The label of the button that goes ahead. */
  action: string;
  onConfirm: () => void;
  onCancel: () => void;
}

/** The harmless answer has the focus, so that one more Enter loses nothing. */
export function Confirmation({ warning, action, onConfirm, onCancel }: ConfirmationProps) {
  useLayoutEffect(() => {
    const cancelOnEscape = ({ key }: KeyboardEvent) => key === "Escape" && onCancel();
    addEventListener("keydown", cancelOnEscape);
    return () => removeEventListener("keydown", cancelOnEscape);
  });
  return (
    <div class="confirmation" role="alertdialog" aria-label="Are you sure?">
      <p>{warning}</p>
      <div class="buttons">
        <button type="button" onClick={onConfirm}>
          {action}
        </button>
        <MainButton onClick={onCancel}>Keep playing</MainButton>
      </div>
    </div>
  );
}

export function Avatar({ seat, name, bot }: { seat: number; name: string; bot?: string }) {
  return (
    <span class={`avatar hue-${seat}`} aria-hidden="true">
      {bot ? (
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <path
            fill-rule="evenodd"
            d="M11 3h2v4h4a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-7a3 3 0 0 1 3-3h4zM7.5 11v3h3v-3zm6 0v3h3v-3zM9 16v1.5h6V16z"
          />
        </svg>
      ) : (
        [...name][0]
      )}
    </span>
  );
}
