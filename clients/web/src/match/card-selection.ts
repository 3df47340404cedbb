/** Choosing among the server's legal moves by picking cards. It knows nothing of any game. */

import type * as v1 from "cardhall-client/v1";
import type { Face } from "../cards/card";
import type { MoveDisplay } from "../games/renderer";

export interface MoveOption extends MoveDisplay {
  legal: v1.LegalMove;
  /** Asked before the move is sent. */
  warning?: string;
}

export class CardSelection {
  /** `picked` holds places in the hand. */
  constructor(
    readonly hand: readonly Face[],
    readonly options: readonly MoveOption[],
    readonly picked: readonly number[],
  ) {}

  /** The moves that take exactly the picked cards, and then those that take none. */
  get ready(): MoveOption[] {
    const exact = this.#using(this.picked).filter((it) => it.cards?.length === this.picked.length);
    const all = [...exact, ...this.options.filter((it) => !it.cards)];
    return all.sort((a, b) => Number(b.highlighted ?? false) - Number(a.highlighted ?? false));
  }

  /** Whether some move takes this card together with those picked. */
  fits(place: number): boolean {
    return this.#using([...new Set([...this.picked, place])]).length > 0;
  }

  isPlayable(place: number): boolean {
    return this.#using([place]).length > 0;
  }

  isHighlighted(place: number): boolean {
    return this.#using([place]).some(({ highlighted }) => highlighted);
  }

  /** A playable card that does not go with the others starts a new pick. */
  toggled(place: number): readonly number[] {
    if (this.picked.includes(place)) return this.picked.filter((other) => other !== place);
    if (this.fits(place)) return [...this.picked, place];
    return this.isPlayable(place) ? [place] : this.picked;
  }

  /** Where in the hand the cards of a move are. */
  placesOf({ cards = [] }: MoveOption): number[] {
    const places: number[] = [];
    for (const card of cards) {
      places.push(
        this.hand.findIndex(({ name }, at) => name === card.name && !places.includes(at)),
      );
    }
    return places;
  }

  #using(places: readonly number[]): MoveOption[] {
    const wanted = places.map((place) => this.hand[place]?.name);
    return this.options.filter(({ cards }) => {
      const left = cards?.map(({ name }): string | undefined => name);
      return left && wanted.every((it) => left.includes(it) && left.splice(left.indexOf(it), 1));
    });
  }
}
