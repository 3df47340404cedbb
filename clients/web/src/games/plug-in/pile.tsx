import * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { Card, Spread } from "../../cards/card";
import { Name } from "../../names";
import { Captioned, placeName } from "../../table/piles";
import { capitalize, pluralize, range } from "../../text";
import { face } from "./art";

type Pile = v1.ViewDescription_Pile;

const SPREAD_OUT = [v1.Zone.FACE_UP, v1.Zone.SHOWN, v1.Zone.PRIVATE, v1.Zone.SHARED];
const MAX_SPREAD = 16;
const MAX_STACKED = 4;

/** With an `owner`, it is called by that name and not by its title. */
export function PileOfCards({ pile, owner }: { pile: Pile; owner?: string }) {
  const { place, title, size, cards, notes } = pile;
  const [opened, setOpened] = useState(false);
  if (notes.length || place?.zone === v1.Zone.FACING_OUT) return <Slots pile={pile} />;
  const most = SPREAD_OUT.includes(place?.zone ?? 0) ? MAX_SPREAD : MAX_STACKED;
  const label = (
    <>
      {owner ? <Name>{owner}</Name> : capitalize(title)}
      {cards.length < size && <small>{pluralize(size, "card")}</small>}
      {cards.length > most && (
        <button type="button" aria-expanded={opened} onClick={() => setOpened(!opened)}>
          {opened ? "Show the top" : `Show all ${size}`}
        </button>
      )}
    </>
  );
  return (
    <Captioned label={label}>
      <span class="pile" data-place={placeName(place)}>
        {cards.length ? (
          <Spread faces={(opened ? cards : cards.slice(-most)).map(face)} />
        ) : (
          <span class={size > 2 ? "stack deep" : "stack"}>
            <Card />
          </span>
        )}
      </span>
    </Captioned>
  );
}

/** Cards side by side and numbered, since a seat that cannot see them speaks of them by place. */
function Slots({ pile: { place, title, size, cards, notes } }: { pile: Pile }) {
  return (
    <ol class="slots" aria-label={capitalize(title)} data-place={placeName(place)}>
      {range(size).map((at) => (
        <li key={at}>
          <Card face={cards[at] && face(cards[at])} />
          <b>{at + 1}</b>
          <small>{notes[at]}</small>
        </li>
      ))}
    </ol>
  );
}
