/** The panel that starts a review, and lists its mistakes. */

import { Name } from "../names";
import { Panel } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { pluralize } from "../text";
import { costOf, mistakesAmong, type Review, type ReviewProps } from "./review";

export function ReviewPanel(props: ReviewProps & { review?: Review; onStart: () => void }) {
  const { review, choices, name, last, move, onSeek, onStart } = props;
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
  const mistakes = mistakesAmong(choices);
  const found = pluralize(mistakes.length, "clear mistake");
  return (
    <Panel title="Review">
      <p class="hint" role="status">
        {review.reached === undefined
          ? `${found} in ${pluralize(choices.length, "choice")}.`
          : `${found} up to move ${review.reached} of ${last}…`}
      </p>
      <ErrorMessage error={review.error} lead="the review stopped: " />
      <ol class="mistakes">
        {mistakes.map(({ moveNumber = 0, seat, ...rest }) => (
          <li key={moveNumber}>
            <button
              type="button"
              class={`hue-${seat}`}
              aria-current={moveNumber === move}
              onClick={() => {
                onSeek(moveNumber);
                scrollTo({ top: 0 }); // On a phone, the table is above this list.
              }}
            >
              <span>
                Move {moveNumber}, <Name>{name(seat)}</Name>
              </span>
              <b>{costOf(rest)}</b>
            </button>
          </li>
        ))}
      </ol>
      <p class="hint">A cost is the lead given up, on average, ± its standard error.</p>
    </Panel>
  );
}
