import * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import { Spread } from "../cards/card";
import { payloadOf, type SeatScene } from "../games/renderer";
import { isLong, Name } from "../names";
import { Avatar } from "../shell/controls";
import { capitalize, formatNumber, pluralize, range } from "../text";
import { placeName } from "./piles";
import { lastMoveOf, pastTenseAt, seatsToAct, type TableState } from "./table-state";

const MAX_CARD_BACKS = 9;
const MAX_ROOMY_SEATS = 3;

interface SeatProps {
  state: TableState;
  seat: number;
  scene: SeatScene;
  clock?: ComponentChildren;
  /** Takes the place of the plain hand. */
  hand?: ComponentChildren;
}

export function Seat({ state, seat, scene, clock, hand }: SeatProps) {
  const { match, renderer, name, update } = state;
  const { bot, forfeited } = match.seats[seat] ?? {};
  const acting = seatsToAct(update).includes(seat);
  const task = update.reaction ? "May react" : "To play";
  const titles = [...scene.titles, forfeited && "Forfeited"].filter(Boolean);
  const last = lastMoveOf(seat, state);
  const lastMove = last === undefined ? "" : capitalize(pastTenseAt(last, state));
  return (
    <section class={acting ? "seat acting" : "seat"} aria-label={name(seat)}>
      <header class={nameplateStyle(state)}>
        <Avatar seat={seat} name={name(seat)} bot={bot} />
        <div>
          <h3>
            <Name>{name(seat)}</Name>
          </h3>
          <p>{[acting && task, ...titles].filter(Boolean).join(" · ")}</p>
        </div>
        {clock}
        <b class="score" title={renderer.unit}>
          {formatNumber(scene.score)}
        </b>
      </header>
      <div class="holdings">
        <div class="held" data-place={placeName({ zone: v1.Zone.HAND, seat })}>
          {hand ?? <PlainHand state={state} seat={seat} />}
          <Shown state={state} seat={seat} />
        </div>
        {scene.extras}
      </div>
      <p key={last} class="last-move">
        {lastMove}
      </p>
    </section>
  );
}

/** Where there is little room, the name gets a row of its own, so that it need never be cut. */
function nameplateStyle({ match: { seats }, name }: TableState): string {
  const stacked = seats.length > MAX_ROOMY_SEATS || seats.some((it) => isLong(name(it.seat)));
  return stacked ? "nameplate stacked" : "nameplate";
}

/** Face up if the view has it, and otherwise backs. */
function PlainHand({ state: { renderer, update }, seat }: { state: TableState; seat: number }) {
  const view = payloadOf(update.view);
  const size = view?.seats[seat]?.handSize;
  if (!view || !size) return null;
  const open = view.hidden.find(({ place }) => place?.zone === v1.Zone.HAND && place.seat === seat);
  const cards = open?.cards ?? (update.seat === seat ? view.hand : []);
  const backs = range(Math.min(size, MAX_CARD_BACKS)).map(() => undefined);
  return (
    <figure class={cards.length ? "captioned open" : "captioned closed"}>
      <Spread faces={cards.length ? cards.map((card) => renderer.face(card, view)) : backs} />
      <figcaption>{pluralize(size, "card")}</figcaption>
    </figure>
  );
}

function Shown({ state: { renderer, update }, seat }: { state: TableState; seat: number }) {
  const view = payloadOf(update.view);
  const known = view?.seats[seat];
  if (!known || !("shown" in known) || !known.shown.length) return null;
  return (
    <figure class="captioned laid-down" data-place={placeName({ zone: v1.Zone.SHOWN, seat })}>
      <Spread faces={known.shown.map((card) => renderer.face(card, view))} />
      <figcaption>Laid down</figcaption>
    </figure>
  );
}
