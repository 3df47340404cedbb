import * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import { Spread } from "../cards/card";
import type { SeatScene } from "../games/drawing";
import { Avatar } from "../shell/controls";
import { capital, counted, figure, range } from "../words";
import { placeName } from "./piles";
import { deedOf, type Moment } from "./story";

const MOST_BACKS = 9;

interface SeatProps {
  moment: Moment;
  seat: number;
  scene: SeatScene;
  clock?: ComponentChildren;
  /** Takes the place of the plain hand. */
  hand?: ComponentChildren;
}

export function Seat({ moment, seat, scene, clock, hand }: SeatProps) {
  const { match, drawing, name, update, history } = moment;
  const { bot, forfeited } = match.seats[seat] ?? {};
  const acting = update.seatToAct === seat;
  const titles = [...scene.titles, forfeited && "Forfeited"].filter(Boolean);
  const last = history.findLast((it) => it.case === "moveMade" && it.value.seat === seat);
  const deed = last?.case === "moveMade" ? capital(deedOf(last.value, drawing)) : "";
  return (
    <section class={acting ? "seat acting" : "seat"} aria-label={name(seat)}>
      <header class="plate">
        <Avatar seat={seat} name={name(seat)} bot={bot} />
        <div>
          <h3>{name(seat)}</h3>
          <p>{[acting && "To play", ...titles].filter(Boolean).join(" · ")}</p>
        </div>
        {clock}
        <b class="score" title={drawing.unit}>
          {figure(scene.score)}
        </b>
      </header>
      <div class="holdings">
        <div class="held" data-place={placeName(v1.Zone.HAND, seat)}>
          {hand ?? <PlainHand moment={moment} seat={seat} />}
          <Shown moment={moment} seat={seat} />
        </div>
        {scene.things}
      </div>
      <p key={last} class="deed" title={deed}>
        {deed}
      </p>
    </section>
  );
}

/** Face up if the view has it, and otherwise backs. */
function PlainHand({ moment: { drawing, update }, seat }: { moment: Moment; seat: number }) {
  const view = update.view?.game.value;
  const size = view?.seats[seat]?.handSize;
  if (!view || !size) return null;
  const open = view.hidden.find(({ place }) => place?.zone === v1.Zone.HAND && place.seat === seat);
  const cards = open?.cards ?? (update.seat === seat ? view.hand : []);
  const backs = range(Math.min(size, MOST_BACKS)).map(() => undefined);
  return (
    <figure class={cards.length ? "spot open" : "spot closed"}>
      <Spread faces={cards.length ? cards.map((card) => drawing.face(card, view)) : backs} />
      <figcaption>{counted(size, "card")}</figcaption>
    </figure>
  );
}

function Shown({ moment: { drawing, update }, seat }: { moment: Moment; seat: number }) {
  const view = update.view?.game.value;
  const known = view?.seats[seat];
  if (!known || !("shown" in known) || !known.shown.length) return null;
  return (
    <figure class="spot" data-place={placeName(v1.Zone.SHOWN, seat)}>
      <Spread faces={known.shown.map((card) => drawing.face(card, view))} />
      <figcaption>Laid down</figcaption>
    </figure>
  );
}
