//! A ladder's practice matches and ratings.

use crate::{Client, Result, v1};

impl Client {
    /// Starts an unrated match between a ladder's entrant and built-in bots, and gives the
    /// entrant's seats. With no bots named, it plays the ladder's anchor.
    pub async fn start_practice(
        &self,
        entrant_token: &str,
        bots: &[&str],
    ) -> Result<Vec<v1::SeatAccess>> {
        let bots = bots.iter().map(|&bot| bot.into()).collect();
        let request = v1::StartPracticeMatchRequest { bots, ..Default::default() };
        Ok(self.with_token(entrant_token).call(request).await?.seats)
    }

    /// Each rated version in a ladder, with its ratings over time. The ladder is named by its id,
    /// its owner's token or an entrant's.
    pub async fn rating_history(&self, ladder: &str) -> Result<Vec<v1::RatedVersion>> {
        let (client, tournament_id) = if ladder.contains('.') {
            (self.with_token(ladder), String::new())
        } else {
            (self.clone(), ladder.into())
        };
        let mut request = v1::ListRatingHistoryRequest { tournament_id, ..Default::default() };
        let mut versions = Vec::new();
        loop {
            let page = client.call(request.clone()).await?;
            versions.extend(page.versions);
            if page.next_page_token.is_empty() {
                return Ok(versions);
            }
            request.page_token = page.next_page_token;
        }
    }
}
