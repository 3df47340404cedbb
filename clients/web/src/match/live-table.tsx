import * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { go, to } from "../routes";
import { client, useCommand } from "../server";
import { Check, MainButton } from "../shell/controls";
import { Problem } from "../shell/problem";
import { ResultNotice, RoundNotice } from "../table/notices";
import { PileMoves } from "../table/piles";
import { newCardsOf, roundEndOf } from "../table/story";
import { Table } from "../table/table";
import { keep, passesFor } from "../wallet";
import { Clock } from "./clock";
import type { LiveMoment } from "./follow";
import { Hand } from "./hand";
import { type Turn, useTurn } from "./turn";

const matches = v1.MatchService.method;

export function LiveTable({ moment }: { moment: LiveMoment }) {
  const { match, update, carryOn } = moment;
  const turn = useTurn(moment);
  const mine = match.seats[update.seat ?? -1];
  const end = carryOn && roundEndOf(moment);
  const notice = end ? (
    <RoundNotice moment={moment} end={end}>
      <MainButton onClick={carryOn}>Continue</MainButton>
    </RoundNotice>
  ) : (
    update.outcome && (
      <ResultNotice moment={moment} outcome={update.outcome}>
        {mine && <Rematch matchId={match.matchId} />}
        <a class="button" href={to.replay(match.matchId)}>
          Watch the replay
        </a>
      </ResultNotice>
    )
  );
  return (
    <PileMoves.Provider value={turn.pileMove}>
      <Table
        moment={moment}
        hand={
          mine && <Hand picking={turn.picking} drawn={newCardsOf(moment)} onPick={turn.onPick} />
        }
        clock={(seat) => <Clock moment={moment} seat={seat} />}
        notice={notice}
        bar={<TurnBar moment={moment} turn={turn} />}
      >
        {mine && !mine.forfeited && !update.outcome && (
          <SeatControls matchId={match.matchId} seat={mine} />
        )}
      </Table>
    </PileMoves.Provider>
  );
}

function TurnBar({ moment, turn }: { moment: LiveMoment; turn: Turn }) {
  const { picking, prompt, refusal, make } = turn;
  const { ready, offers, picked } = picking;
  const needsCards = offers.some(({ cards }) => cards) && !ready.some(({ cards }) => cards);
  return (
    <div class={prompt ? "bar yours" : "bar"}>
      <p role="status">
        <b>{prompt ? "Your turn" : standing(moment)}</b>
        {prompt ?? (moment.update.seat === undefined && "You are watching, so hands are hidden.")}
      </p>
      <div class="buttons moves">
        {needsCards && (
          <button type="button" disabled>
            {picked.length ? "Pick another card" : "Pick from the raised cards"}
          </button>
        )}
        {ready.map((offer, at) => (
          <button
            key={`${moment.update.moveNumber} ${offer.legal.index}`}
            type="button"
            class={offer.special || (at === 0 && !needsCards) ? "primary" : ""}
            onClick={() => make(offer)}
          >
            {offer.label}
          </button>
        ))}
      </div>
      <Problem error={refusal} lead="That move was refused: " />
    </div>
  );
}

function standing({ update: { seat, seatToAct }, match, name, carryOn }: LiveMoment): string {
  if (carryOn) return "The round is over";
  if (seatToAct === undefined) return "The match is over";
  if (seatToAct !== seat) return `${name(seatToAct)} is playing…`;
  return match.seats[seat]?.forfeited ? "A bot is playing your seat…" : "Making your move…";
}

function SeatControls({ matchId, seat }: { matchId: string; seat: v1.Seat }) {
  const { run, error } = useCommand();
  const [forced, setForced] = useState(seat.forcedMoves);
  const options = { token: passesFor(matchId).seat };
  async function force(enabled: boolean) {
    setForced(enabled);
    await client.call(matches.setForcedMoves, { matchId, enabled }, options).catch((error) => {
      setForced(!enabled);
      throw error;
    });
  }
  async function resign() {
    if (!confirm("Resign? You will rank last, and a bot will play out your seat.")) return;
    await client.call(matches.resign, { matchId }, options);
  }
  return (
    <div class="panel seat-controls">
      <Check
        label="Play forced moves for me"
        checked={forced}
        onChange={(enabled) => run(() => force(enabled))}
      />
      <button type="button" onClick={() => run(resign)}>
        Resign
      </button>
      <Problem error={error} />
    </div>
  );
}

function Rematch({ matchId }: { matchId: string }) {
  const { run, busy, error } = useCommand();
  async function playAgain() {
    const { seat, owner } = passesFor(matchId);
    const ask = (token?: string) => client.call(matches.rematch, { matchId }, { token });
    // On a server with keys, only the owner may open it.
    const opened = owner ? await ask(owner) : undefined;
    const next = await ask(seat);
    keep(next.matchId, { seat: next.seat?.token, owner: opened?.ownerToken });
    go(to.match(next.matchId));
  }
  return (
    <>
      <Problem error={error} />
      <MainButton busy={busy} onClick={() => run(playAgain)}>
        Play again
      </MainButton>
    </>
  );
}
