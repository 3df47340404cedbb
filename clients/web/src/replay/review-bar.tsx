/** A review in the bar under the table: marks on the scrubber, and the verdict on this move. */

import type * as v1 from "cardhall-client/v1";
import { Name } from "../names";
import { useWidth } from "../shell/width";
import { costOf, mistakesAmong, type ReviewProps } from "./review";

const MARK_WIDTH = 18;

/** Mistakes too close for a mark each share one, which goes to each of them in turn. */
export function ReviewMarks({ choices, name, move, last, onSeek }: ReviewProps) {
  const [track, width] = useWidth();
  const groups: v1.ReviewedMove[][] = [];
  for (const mistake of mistakesAmong(choices)) {
    const group = groups.at(-1);
    const gap = ((numberOf(mistake) - numberOf(group?.[0])) * width) / last;
    if (group && gap < MARK_WIDTH) group.push(mistake);
    else groups.push([mistake]);
  }
  return (
    <div class="review-marks" ref={track}>
      {groups.map((group) => {
        const numbers = group.map(numberOf);
        const [first = 0, seat] = [numbers[0], group[0]?.seat];
        const label =
          group.length > 1
            ? `Mistakes at moves ${numbers.join(", ")}`
            : `Mistake by ${name(seat)} at move ${first}`;
        return (
          <button
            key={first}
            type="button"
            class={group.every((it) => it.seat === seat) ? `hue-${seat}` : undefined}
            style={{ left: `${(100 * first) / last}%` }}
            aria-label={label}
            title={label}
            onClick={() => onSeek(numbers[numbers.indexOf(move) + 1] ?? first)}
          >
            {group.length > 1 && group.length}
          </button>
        );
      })}
    </div>
  );
}

/** A spectator is not told the moves, since they name cards in a hand. */
export function Verdict({ choices, name, move, onSeek, spectator }: VerdictProps) {
  const numbers = mistakesAmong(choices).map(numberOf);
  const here = choices.find((choice) => numberOf(choice) === move);
  const step = (label: string, arrow: string, to?: number) => (
    <button
      type="button"
      aria-label={label}
      title={label}
      disabled={to === undefined}
      onClick={() => onSeek(to ?? move)}
    >
      {arrow}
    </button>
  );
  const previous = numbers.findLast((it) => it < move);
  const next = numbers.find((it) => it > move);
  return (
    <div class="verdict" data-repeatable>
      {step("Previous mistake", "‹", previous)}
      {here ? (
        <p>
          <Name>{name(here.seat)}</Name>{" "}
          {spectator ? <CostAlone {...here} /> : <Choice {...here} />}
        </p>
      ) : (
        <p class="hint">No choice was reviewed here.</p>
      )}
      {step("Next mistake", "›", next)}
    </div>
  );
}

type VerdictProps = ReviewProps & { spectator: boolean };

function Choice(move: v1.ReviewedMove) {
  const { choice, suggestion, mistake } = move;
  return choice === suggestion ? (
    <>
      chose <b>{choice}</b>, as search would.
    </>
  ) : (
    <>
      chose <b>{choice}</b>. Search would choose <b>{suggestion}</b>. It cost <b>{costOf(move)}</b>,{" "}
      {mistake ? "a clear mistake" : "not a clear mistake"}.
    </>
  );
}

function CostAlone(move: v1.ReviewedMove) {
  if (!move.mistake) return <>made no clear mistake here.</>;
  return (
    <>
      made a clear mistake here, which cost <b>{costOf(move)}</b>. Their own view shows it.
    </>
  );
}

function numberOf(move?: v1.ReviewedMove): number {
  return move?.moveNumber ?? 0;
}
