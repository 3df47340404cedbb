//! Bots, which are async functions from a turn to a [`Choice`].

use std::{collections::HashSet, mem};

use futures_util::{TryStreamExt, stream::FuturesUnordered};
use rand::distr::{Alphanumeric, SampleString};

use crate::config::variable;
use crate::seat::Seat;
use crate::v1::{self, ErrorReason, submit_move_request};
use crate::watching::watch_command;
use crate::{Client, Config, Error, Result};

const TOKEN_WAS_FETCHED: &str =
    "the tournament's owner has obtained this entrant's token, which shows its cards";
const SEATS_WERE_HANDED_OVER: &str = "another program with this entrant's token was sent its \
    running matches; unless that was an earlier run of this bot, somebody has seen its cards";

/// A move, made from one of a turn's legal moves, from its index, or from any [`v1::GameMove`].
///
/// ```
/// let first = cardhall::Choice::from(0);
/// ```
#[derive(Clone, Debug)]
pub struct Choice {
    which: submit_move_request::Choice,
    number: Option<i32>,
}

impl v1::LegalMove {
    /// Narrows a move that has a range to one number. Any other answers with its lowest.
    pub fn with_number(&self, number: i32) -> Self {
        let name = self.range.as_ref().map(|range| range.name.clone()).unwrap_or_default();
        let (lowest, highest) = (Some(number), Some(number));
        let range = v1::NumberRange { lowest, highest, name, ..Default::default() };
        Self { range: Some(range), ..self.clone() }
    }
}

impl Choice {
    pub(crate) fn answering(self, update: &v1::Update) -> v1::SubmitMoveRequest {
        v1::SubmitMoveRequest {
            match_id: update.match_id.clone(),
            move_number: Some(update.move_number()),
            choice: Some(self.which),
            number: self.number,
        }
    }
}

impl From<usize> for Choice {
    fn from(index: usize) -> Self {
        let index = index.try_into().unwrap_or(u32::MAX);
        Self { which: submit_move_request::Choice::Index(index), number: None }
    }
}

impl From<v1::LegalMove> for Choice {
    fn from(legal: v1::LegalMove) -> Self {
        let which = submit_move_request::Choice::Index(legal.index());
        Self { which, number: legal.range.and_then(|range| range.lowest) }
    }
}

impl From<v1::GameMove> for Choice {
    fn from(any: v1::GameMove) -> Self {
        Self { which: submit_move_request::Choice::Move(any), number: None }
    }
}

impl Client {
    /// Has a bot play a seat to the end of its match. Each turn that it is given holds the game,
    /// its options, and every event since the bot's last turn. Any number may run at once. They
    /// share one stream, on which the moves that are ready together are sent together.
    pub async fn play<C: Into<Choice>>(
        &self,
        bot: impl AsyncFn(&v1::Update) -> C,
        seat_token: &str,
    ) -> Result<v1::Outcome> {
        self.with_token(seat_token).authorized(())?; // As for any other call, a bad one is named.
        let include_descriptions = self.include_descriptions;
        let options =
            v1::WatchOptions { include_descriptions, turns_only: true, ..Default::default() };
        loop {
            match Seat::new(watch_command(seat_token.into(), options)).play(self, &bot).await {
                // A failover has lost events that the bot was given, so it is told the match again.
                Err(error) if error.known_reason() == ErrorReason::BeyondEnd => {}
                result => return result,
            }
        }
    }

    /// Has a bot play every match that an entrant is dealt, and gives the server's last response.
    /// Its matches share one task, so a bot that thinks for long should use `spawn_blocking`.
    pub async fn play_tournament<C: Into<Choice>>(
        &self,
        bot: impl AsyncFn(&v1::Update) -> C,
        entrant_token: &str,
        mut request: v1::EnterTournamentRequest,
    ) -> Result<v1::EnterTournamentResponse> {
        if request.program_id.is_empty() {
            request.program_id = Alphanumeric.sample_string(&mut rand::rng(), 32);
        }
        let mut responses = self.with_token(entrant_token).stream(request, |_, it| it.over);
        let (bot, mut tokens, mut matches) = (&bot, HashSet::new(), FuturesUnordered::new());
        let (mut token_fetches, mut handovers) = (0, 0);
        loop {
            tokio::select! {
                response = responses.try_next() => {
                    let response = response?.ok_or_else(Error::ended_early)?;
                    let count = response.token_fetches.unwrap_or_default().count();
                    if count > mem::replace(&mut token_fetches, count) {
                        eprintln!("{TOKEN_WAS_FETCHED}");
                    }
                    let count = response.handovers.unwrap_or_default().count();
                    if count > mem::replace(&mut handovers, count) {
                        eprintln!("{SEATS_WERE_HANDED_OVER}");
                    }
                    if response.over {
                        return Ok(response);
                    }
                    for v1::SeatAccess { token, .. } in response.seats {
                        if tokens.insert(token.clone()) {
                            matches.push(self.play_unless_gone(bot, token));
                        }
                    }
                }
                finished = matches.try_next(), if !matches.is_empty() => {
                    tokens.remove(&finished?.unwrap_or_default());
                }
            }
        }
    }

    /// Plays whatever `CARDHALL_TOKEN` is for, as [`run_bot`] does, but with this client.
    pub async fn run_bot<C: Into<Choice>>(
        &self,
        bot: impl AsyncFn(&v1::Update) -> C,
        request: v1::EnterTournamentRequest,
    ) -> Result<()> {
        match variable("CARDHALL_TOKEN") {
            Some(token) if token.starts_with("seat.") => self.play(bot, &token).await.map(drop),
            Some(token) if token.starts_with("entrant.") => {
                self.play_tournament(bot, &token, request).await.map(drop)
            }
            _ => Err(Error::invalid("set CARDHALL_TOKEN to an entrant token or a seat token")),
        }
    }

    /// A tournament goes on without a match that was deleted, or lost in a failover.
    async fn play_unless_gone<C: Into<Choice>>(
        &self,
        bot: impl AsyncFn(&v1::Update) -> C,
        seat_token: String,
    ) -> Result<String> {
        match self.play(bot, &seat_token).await {
            Err(error) if error.known_reason() != ErrorReason::UnknownMatch => Err(error),
            _ => Ok(seat_token),
        }
    }
}

/// Plays whatever `CARDHALL_TOKEN` is for, a seat or a tournament, on the server that
/// [`Config::from_env`] finds. `request` is used only in a tournament.
pub async fn run_bot<C: Into<Choice>>(
    bot: impl AsyncFn(&v1::Update) -> C,
    request: v1::EnterTournamentRequest,
) -> Result<()> {
    Client::new(Config::from_env()?)?.run_bot(bot, request).await
}
