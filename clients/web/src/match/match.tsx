import { to } from "../routes";
import { client, reasonOf, useLoaded, useStream } from "../server";
import { Loading } from "../shell/errors";
import { saveTokens, targetFor, tokensFor, useStored } from "../storage";
import { follow } from "./follow";
import { LiveTable } from "./live-table";
import { WaitingRoom } from "./waiting-room";

/** A match, from the seat that this browser holds or else as a spectator. */
export function MatchScreen({ matchId }: { matchId: string }) {
  const target = useStored(() => targetFor(matchId)); // Another tab may sit down or leave.
  return <FollowedMatch key={target} matchId={matchId} target={target} />;
}

function FollowedMatch({ matchId, target }: { matchId: string; target: string }) {
  const { value: state, error } = useStream((signal) => follow(target, signal), []);
  if (!state || error) {
    return (
      <Loading error={error}>
        {reasonOf(error) === "BAD_CREDENTIALS" && tokensFor(matchId).seat && (
          <button type="button" onClick={() => saveTokens(matchId, { seat: "" })}>
            Forget this seat and watch
          </button>
        )}
      </Loading>
    );
  }
  if (!state.update.view) return <WaitingRoom state={state} />;
  return <LiveTable state={state} />;
}

/** Puts an invitation in storage, and takes it out of the address bar. */
export function Invitation({ code }: { code: string }) {
  const { error } = useLoaded(async (signal) => {
    // Whatever else a link holds must not be taken for a credential.
    if (!/^\w+-\w+$/.test(code)) throw new Error("this invitation link is not complete");
    const { matchId } = await client.getMatch(code, { signal });
    saveTokens(matchId, { invitation: code });
    location.replace(to.match(matchId));
  }, []);
  return <Loading error={error} />;
}
