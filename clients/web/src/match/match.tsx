import { useState } from "preact/hooks";
import { to } from "../routes";
import { client, reasonOf, useLoaded, useStream } from "../server";
import { Pending } from "../shell/problem";
import { keep, passesFor, targetFor } from "../wallet";
import { follow } from "./follow";
import { LiveTable } from "./live-table";
import { WaitingRoom } from "./waiting-room";

/** A match, from the seat that this browser holds or else as a spectator. */
export function MatchScreen({ matchId }: { matchId: string }) {
  const [target, setTarget] = useState(targetFor(matchId));
  const setSeat = (seat: string) => {
    keep(matchId, { seat });
    setTarget(targetFor(matchId));
  };
  return <Following key={target} matchId={matchId} target={target} setSeat={setSeat} />;
}

function Following(props: { matchId: string; target: string; setSeat: (token: string) => void }) {
  const { matchId, target, setSeat } = props;
  const { value: moment, error } = useStream((signal) => follow(target, signal), []);
  if (!moment || error) {
    return (
      <Pending error={error}>
        {reasonOf(error) === "BAD_CREDENTIALS" && passesFor(matchId).seat && (
          <button type="button" onClick={() => setSeat("")}>
            Forget this seat and watch
          </button>
        )}
      </Pending>
    );
  }
  if (!moment.update.view) return <WaitingRoom moment={moment} setSeat={setSeat} />;
  return <LiveTable moment={moment} />;
}

/** Puts an invitation in the wallet, and takes it out of the address bar. */
export function Invitation({ code }: { code: string }) {
  const { error } = useLoaded(async (signal) => {
    // Whatever else a link holds must not be taken for a credential.
    if (!/^\w+-\w+$/.test(code)) throw new Error("this invitation link is not complete");
    const { matchId } = await client.getMatch(code, { signal });
    keep(matchId, { invitation: code });
    location.replace(to.match(matchId));
  }, []);
  return <Pending error={error} />;
}
