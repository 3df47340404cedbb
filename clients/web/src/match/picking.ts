/** Choosing among the server's legal moves by picking cards. It knows nothing of any game. */

import type * as v1 from "cardhall-client/v1";
import type { Face } from "../cards/card";
import type { Action } from "../games/drawing";

export interface Offer extends Action {
  legal: v1.LegalMove;
}

export class Picking {
  /** `picked` holds places in the hand. */
  constructor(
    readonly hand: readonly Face[],
    readonly offers: readonly Offer[],
    readonly picked: readonly number[],
  ) {}

  /** The moves that take exactly the picked cards, and then those that take none. */
  get ready(): Offer[] {
    const exact = this.#using(this.picked).filter((it) => it.cards?.length === this.picked.length);
    const all = [...exact, ...this.offers.filter((it) => !it.cards)];
    return all.sort((a, b) => Number(b.special ?? false) - Number(a.special ?? false));
  }

  /** Whether some move takes this card together with those picked. */
  fits(place: number): boolean {
    return this.#using([...new Set([...this.picked, place])]).length > 0;
  }

  isPlayable(place: number): boolean {
    return this.#using([place]).length > 0;
  }

  isSpecial(place: number): boolean {
    return this.#using([place]).some(({ special }) => special);
  }

  /** A playable card that does not go with the others starts a new pick. */
  toggled(place: number): readonly number[] {
    if (this.picked.includes(place)) return this.picked.filter((other) => other !== place);
    if (this.fits(place)) return [...this.picked, place];
    return this.isPlayable(place) ? [place] : this.picked;
  }

  #using(places: readonly number[]): Offer[] {
    const wanted = places.map((place) => this.hand[place]?.name);
    return this.offers.filter(({ cards }) => {
      const left = cards?.map(({ name }): string | undefined => name);
      return left && wanted.every((it) => left.includes(it) && left.splice(left.indexOf(it), 1));
    });
  }
}
