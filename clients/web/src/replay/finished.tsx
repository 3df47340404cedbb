import * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { MatchList } from "../lobby/match-list";
import { ownMatches } from "../lobby/own-matches";
import { client, useLoaded } from "../server";

const PAGE_SIZE = 10;

/** One's own come first, since a single tournament can bury them. */
export function FinishedMatches() {
  const [tokens, setTokens] = useState<string[]>([]);
  const mine = useLoaded((signal) => ownMatches(true, signal), []);
  const played = mine.value?.filter(({ outcome }) => outcome?.result);
  const filter = { statuses: [v1.MatchStatus.FINISHED] };
  const request = { filter, pageSize: PAGE_SIZE, pageToken: tokens.at(-1) };
  const { value, error } = useLoaded(
    (signal) => client.call(v1.MatchService.method.listMatches, request, { signal }),
    [tokens],
  );
  const next = value?.nextPageToken;
  return (
    <>
      {Boolean(played?.length) && <MatchList title="Your matches" matches={{ value: played }} />}
      <MatchList
        title="Finished matches"
        matches={{ value: value?.matches, error }}
        none="No match has finished yet."
      >
        {(next || tokens.length > 0) && (
          <div class="buttons">
            <button
              type="button"
              disabled={!tokens.length}
              onClick={() => setTokens(tokens.slice(0, -1))}
            >
              Newer
            </button>
            <button
              type="button"
              disabled={!next}
              onClick={() => next && setTokens([...new Set([...tokens, next])])}
            >
              Older
            </button>
          </div>
        )}
      </MatchList>
    </>
  );
}
