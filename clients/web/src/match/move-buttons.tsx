/** The legal moves, as things to press. */

import { withNumber } from "cardhall-client";
import type * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Confirmation } from "../shell/controls";
import { capitalize } from "../text";
import type { MoveOption } from "./card-selection";
import type { Turn } from "./turn";

const MAX_UNGROUPED = 6;

export function MoveButtons({ moveNumber, turn }: { moveNumber?: number; turn: Turn }) {
  const { selection, make, unconfirmed, cancel } = turn;
  if (unconfirmed) {
    return (
      <Confirmation
        warning={unconfirmed.warning}
        action={`${unconfirmed.label} anyway`}
        onConfirm={() => make(unconfirmed)}
        onCancel={cancel}
      />
    );
  }
  const { ready, options, picked } = selection;
  const needsCards = options.some(({ cards }) => cards) && !ready.some(({ cards }) => cards);
  const main = needsCards || (ready[0]?.plain && ready.length > 1) ? undefined : ready[0];
  const similar = ready.filter((it) => it.plain && !it.legal.range && stemOf(it));
  const grouped = similar.length > MAX_UNGROUPED ? similar : [];
  const button = (option: MoveOption, label = option.label) =>
    option.legal.range ? (
      <NumberMove
        key={`${moveNumber} ${option.legal.index}`}
        range={option.legal.range}
        onChoose={(number) => turn.choose({ ...option, legal: withNumber(option.legal, number) })}
      />
    ) : (
      <button
        key={`${moveNumber} ${option.legal.index}`}
        type="button"
        class={option.highlighted || option === main ? "primary" : ""}
        aria-label={label === option.label ? undefined : option.label}
        onClick={() => turn.choose(option)}
      >
        {label}
      </button>
    );
  return (
    <div class="buttons moves">
      {needsCards && (
        <button type="button" disabled>
          {picked.length ? "Pick another card" : "Pick a raised card"}
        </button>
      )}
      {ready.filter((it) => !grouped.includes(it)).map((it) => button(it))}
      {grouped.length > 0 && <MoveGroups key={moveNumber} options={grouped} button={button} />}
    </div>
  );
}

/** Such as "Hint Ann" for "Hint Ann red". */
function stemOf({ label }: MoveOption): string {
  return label.replace(/ ?\S+$/, "");
}

interface MoveGroupsProps {
  options: MoveOption[];
  button: (option: MoveOption, label: string) => ComponentChildren;
}

/** Many moves are chosen in two steps: by the words that some share, and then by the last word. */
function MoveGroups({ options, button }: MoveGroupsProps) {
  const stems = [...new Set(options.map(stemOf))];
  const [chosen, setChosen] = useState("");
  const open = stems.includes(chosen) ? chosen : (stems[0] ?? "");
  return (
    <div class="move-groups">
      <div data-repeatable>
        {stems.map((it) => (
          <button key={it} type="button" aria-pressed={it === open} onClick={() => setChosen(it)}>
            {it}
          </button>
        ))}
      </div>
      <div>
        {options
          .filter((it) => stemOf(it) === open)
          .map((it) => button(it, it.label.slice(open.length + 1)))}
      </div>
    </div>
  );
}

function NumberMove({ range, onChoose }: { range: v1.NumberRange; onChoose(it: number): void }) {
  const { lowest = 0, highest = 0, name, suggested, suggestedNames } = range;
  const [text, setText] = useState(String(lowest));
  const input = {
    min: lowest,
    max: highest,
    value: text,
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
      setText(currentTarget.value),
  };
  function onSubmit(event: Event) {
    event.preventDefault();
    onChoose(Number(text));
  }
  return (
    <form class="number-move" onSubmit={onSubmit}>
      <div data-repeatable>
        {suggested.map((size, at) => (
          <button
            key={size}
            type="button"
            aria-pressed={text === String(size)}
            onClick={() => setText(String(size))}
          >
            {capitalize(suggestedNames[at] ?? String(size))}
          </button>
        ))}
      </div>
      <input type="range" aria-label={`Slide to ${name}`} {...input} />
      <input type="number" aria-label={`Amount to ${name}`} required {...input} />
      <button type="submit">{`${capitalize(name)} ${text}`}</button>
    </form>
  );
}
