import type * as v1 from "cardhall-client/v1";
import type { Names } from "../names";
import { formatList } from "../text";

export interface OfferWords {
  notice: string;
  /** What to write on the button. Unset if there is nothing to press. */
  action?: string;
  /** Whether others wait for this browser's answer. */
  waits?: boolean;
}

/** A rematch, as a seat or a host with no seat is told of it. */
export function describeOffer(
  offer: v1.RematchOffer | undefined,
  name: Names,
  seat: number | undefined,
  isHost: boolean,
): OfferWords {
  if (!offer) return { notice: "", action: seat === undefined ? "Offer a rematch" : "Play again" };
  const { matchId, acceptedSeats, offeredBy, started } = offer;
  if (!matchId) {
    const notice = `${name(offeredBy)} ${offeredBy === seat ? "have" : "has"} asked for a rematch.`;
    if (isHost) return { notice, action: "Open the rematch", waits: true };
    return { notice: `${notice} It is up to the host.` };
  }
  if (seat === undefined || acceptedSeats.includes(seat)) {
    return { notice: "", action: "Go to the rematch" };
  }
  if (started) return { notice: "The rematch has started, with a bot in your seat." };
  const who = acceptedSeats.length ? formatList(acceptedSeats.map(name)) : "The host";
  const notice = `${who} ${acceptedSeats.length > 1 ? "want" : "wants"} a rematch.`;
  return { notice, action: "Accept the rematch", waits: true };
}
