//! Creating, joining and finding matches, and making moves.

use async_stream::try_stream;

use crate::error::present;
use crate::{Choice, Client, Responses, Result, v1};

impl v1::Seating {
    /// A player, whose token comes back with the new match.
    pub fn player(name: &str) -> Self {
        let player = v1::Player { name: name.into(), ..Default::default() };
        Self { occupant: Some(v1::seating::Occupant::Player(player)) }
    }

    /// One of the server's built-in bots.
    pub fn bot(name: &str) -> Self {
        Self { occupant: Some(v1::seating::Occupant::Bot(name.into())) }
    }

    /// A seat for somebody to join.
    pub fn open() -> Self {
        Self::default()
    }
}

impl Client {
    /// Creates a match with the default options. For more, [`call`](Self::call) with a
    /// [`v1::CreateMatchRequest`].
    pub async fn create_match(
        &self,
        game_id: &str,
        seating: impl IntoIterator<Item = v1::Seating>,
    ) -> Result<v1::NewMatch> {
        let (game_id, seating) = (game_id.into(), seating.into_iter().collect());
        present(
            self.call(v1::CreateMatchRequest { game_id, seating, ..Default::default() })
                .await?
                .r#match,
        )
    }

    /// Takes the lowest open seat.
    pub async fn join_match(&self, target: &str, player: v1::Player) -> Result<v1::SeatAccess> {
        let (client, match_id) = self.locate(target);
        let occupant = Some(v1::join_match_request::Occupant::Player(player));
        present(
            client
                .call(v1::JoinMatchRequest { match_id, occupant, ..Default::default() })
                .await?
                .seat,
        )
    }

    /// Gets the public facts of a match.
    pub async fn get_match(&self, target: &str) -> Result<v1::Match> {
        let (client, match_id) = self.locate(target);
        present(client.call(v1::GetMatchRequest { match_id }).await?.r#match)
    }

    /// Lists matches, newest first, fetching pages as they are needed.
    pub fn list_matches(&self, filter: v1::MatchFilter) -> Responses<v1::Match> {
        self.list_matches_by(filter, v1::list_matches_request::Order::Unspecified)
    }

    /// The same in another order.
    pub fn list_matches_by(
        &self,
        filter: v1::MatchFilter,
        order: v1::list_matches_request::Order,
    ) -> Responses<v1::Match> {
        let (client, filter, order) = (self.clone(), Some(filter), order.into());
        let mut request = v1::ListMatchesRequest { filter, order, ..Default::default() };
        Box::pin(try_stream! {
            loop {
                let page = client.call(request.clone()).await?;
                for found in page.matches {
                    yield found;
                }
                if page.next_page_token.is_empty() {
                    return;
                }
                request.page_token = page.next_page_token;
            }
        })
    }

    /// Answers an update with a move.
    pub async fn submit(
        &self,
        seat_token: &str,
        update: &v1::Update,
        choice: impl Into<Choice>,
    ) -> Result<v1::SubmitMoveResponse> {
        self.with_token(seat_token).call(choice.into().answering(update)).await
    }
}
