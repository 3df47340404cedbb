/** A review on the screen: marks on the scrubber, and a panel that explains them. */

import type * as v1 from "cardhall-client/v1";
import { Name, type Names } from "../names";
import { Panel } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { pluralize } from "../text";
import type { Review } from "./review";

const MISTAKES_LISTED = 5;

interface ReviewProps {
  review: Review | undefined;
  /** Only this seat's moves are shown. Undefined means every seat's. */
  seat: number | undefined;
  name: Names;
  last: number;
  onSeek: (move: number) => void;
}

export function ReviewMarks({ review, seat, name, last, onSeek }: ReviewProps) {
  return (
    <div class="review-marks">
      {mistakesOf(review, seat).map(({ moveNumber = 0, seat }) => {
        const label = `Mistake by ${name(seat)} at move ${moveNumber}`;
        return (
          <button
            key={moveNumber}
            type="button"
            class={`hue-${seat}`}
            style={{ left: `${(100 * moveNumber) / last}%` }}
            aria-label={label}
            title={label}
            onClick={() => onSeek(moveNumber)}
          />
        );
      })}
    </div>
  );
}

export function ReviewPanel(props: ReviewProps & { move: number; onStart: () => void }) {
  const { review, seat, name, last, move, onSeek, onStart } = props;
  if (!review) {
    return (
      <Panel title="Review">
        <p class="hint">Compare each choice with search's, which sees only what the player saw.</p>
        <button type="button" onClick={onStart}>
          Find the mistakes
        </button>
      </Panel>
    );
  }
  const choices = choicesOf(review, seat);
  const mistakes = mistakesOf(review, seat).sort((a, b) => (b.cost ?? 0) - (a.cost ?? 0));
  const here = choices.find(({ moveNumber }) => moveNumber === move);
  const found = pluralize(mistakes.length, "clear mistake");
  return (
    <Panel title="Review">
      <p class="hint" role="status">
        {review.reached === undefined
          ? `${found} in ${pluralize(choices.length, "choice")}.`
          : `${found} up to move ${review.reached} of ${last}…`}
        {mistakes.length > MISTAKES_LISTED && ` The ${MISTAKES_LISTED} costliest are listed.`}
      </p>
      <ErrorMessage error={review.error} lead="the review stopped: " />
      <ol class="mistakes">
        {mistakes.slice(0, MISTAKES_LISTED).map(({ moveNumber = 0, seat, ...rest }) => (
          <li key={moveNumber}>
            <button
              type="button"
              class={`hue-${seat}`}
              aria-current={moveNumber === move}
              onClick={() => onSeek(moveNumber)}
            >
              <span>
                Move {moveNumber}, <Name>{name(seat)}</Name>
              </span>
              <b>{costOf(rest)}</b>
            </button>
          </li>
        ))}
      </ol>
      {here && <Verdict move={here} name={name} />}
    </Panel>
  );
}

function Verdict({ move, name }: { move: v1.ReviewedMove; name: Names }) {
  const { seat, choice, suggestion, mistake } = move;
  return (
    <div class="verdict">
      <p>
        Here <Name>{name(seat)}</Name> chose <b>{choice}</b>
        {choice === suggestion ? ", as search would." : "."}
      </p>
      {choice !== suggestion && (
        <>
          <p>
            Search would choose <b>{suggestion}</b>. The move cost <b>{costOf(move)}</b>, which is{" "}
            {mistake ? "a clear mistake" : "not a clear mistake"}.
          </p>
          <p class="hint">A cost is the lead given up, on average, ± its standard error.</p>
        </>
      )}
    </div>
  );
}

function choicesOf(review: Review | undefined, seat: number | undefined): v1.ReviewedMove[] {
  return review?.moves.filter((move) => seat === undefined || move.seat === seat) ?? [];
}

function mistakesOf(review: Review | undefined, seat: number | undefined): v1.ReviewedMove[] {
  return choicesOf(review, seat).filter(({ mistake }) => mistake);
}

function costOf({ cost = 0, standardError = 0 }: { cost?: number; standardError?: number }) {
  return `${cost < 0 ? "−" : ""}${Math.abs(cost).toFixed(2)} ± ${standardError.toFixed(2)}`;
}
