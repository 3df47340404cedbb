//! Quick matches, rematches, hints and forfeits.

use std::future::ready;

use futures_util::TryStreamExt;

use crate::error::present;
use crate::{Client, Responses, Result, v1};

impl Client {
    /// Takes a seat at the next table of a game. With a rating, pass its token to
    /// [`wait_for_start`](Self::wait_for_start).
    pub async fn quick_match(&self, request: v1::QuickMatchRequest) -> Result<v1::SeatAccess> {
        present(self.call(request).await?.seat)
    }

    /// The seat in which a quick match begins. A rated player may be moved while waiting.
    pub async fn wait_for_start(&self, seat_token: &str) -> Result<v1::SeatAccess> {
        let request = v1::WatchQuickMatchRequest::default();
        let responses = self.with_token(seat_token).stream(request, |_, it| it.started);
        present(responses.try_fold(None, |_, it| ready(Ok(it.seat))).await?)
    }

    /// Stops waiting for a quick match. It fails as `MATCH_STARTED` if the table has filled.
    pub async fn cancel_quick_match(&self, seat_token: &str) -> Result<()> {
        self.with_token(seat_token).call(v1::CancelQuickMatchRequest::default()).await.map(drop)
    }

    /// Offers a rematch, or accepts one. With a seat's token, the answer has the new seat.
    pub async fn rematch(&self, target: &str) -> Result<v1::RematchResponse> {
        let (client, match_id) = self.locate(target);
        client.call(v1::RematchRequest { match_id, ..Default::default() }).await
    }

    /// The rematch, once it is offered and whenever it changes, until it starts.
    pub fn watch_rematch(&self, target: &str) -> Responses<v1::RematchOffer> {
        let (client, match_id) = self.locate(target);
        let responses = client.stream(v1::WatchRematchRequest { match_id }, |_, response| {
            response.offer.as_ref().is_some_and(|offer| offer.started)
        });
        let mut latest = v1::RematchOffer::default();
        Box::pin(responses.try_filter_map(move |response| {
            // A stream that resumes begins with the same offer again.
            let offer = response.offer.unwrap_or_default();
            let changed = offer != std::mem::replace(&mut latest, offer.clone());
            ready(Ok(changed.then_some(offer)))
        }))
    }

    /// A seat's present token again, as for a second device. For whoever seated its player.
    pub async fn get_seat_token(&self, target: &str, seat: u32) -> Result<v1::SeatAccess> {
        let (client, match_id) = self.locate(target);
        present(client.call(v1::GetSeatTokenRequest { match_id, seat: Some(seat) }).await?.seat)
    }

    /// What a built-in bot would play now, in a match whose table rules allow hints.
    pub async fn get_hint(&self, seat_token: &str, bot: &str) -> Result<v1::LegalMove> {
        let request = v1::GetHintRequest { bot: bot.into(), ..Default::default() };
        let hint = self.with_token(seat_token).call(request).await?;
        let legal = present(hint.r#move)?;
        Ok(hint.number.map(|number| legal.with_number(number)).unwrap_or(legal))
    }

    /// Forfeits the token's own seat.
    pub async fn resign(&self, seat_token: &str) -> Result<()> {
        self.with_token(seat_token).call(v1::ResignRequest::default()).await.map(drop)
    }

    /// Disqualifies a seat's player. For the match's owner.
    pub async fn forfeit_seat(&self, target: &str, seat: u32) -> Result<()> {
        let (client, match_id) = self.locate(target);
        let request = v1::ForfeitSeatRequest { match_id, seat: Some(seat), ..Default::default() };
        client.call(request).await.map(drop)
    }
}
