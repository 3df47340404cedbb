//! Bots, which are async functions from a turn to a [`Choice`].

use std::{collections::HashSet, mem};

use futures_util::{TryStreamExt, stream::FuturesUnordered};
use rand::distr::{Alphanumeric, SampleString};

use crate::config::variable;
use crate::v1::{self, ErrorReason, submit_move_request};
use crate::{Client, Config, Error, Result};

/// The match went on without the move, and an update says how.
const LATE_MOVE_REASONS: [ErrorReason; 4] = [
    ErrorReason::StaleMove,
    ErrorReason::TimedOut,
    ErrorReason::SeatForfeited,
    ErrorReason::MatchOver,
];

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
pub struct Choice(pub(crate) submit_move_request::Choice);

impl From<usize> for Choice {
    fn from(index: usize) -> Self {
        Self(submit_move_request::Choice::Index(index.try_into().unwrap_or(u32::MAX)))
    }
}

impl From<v1::LegalMove> for Choice {
    fn from(legal: v1::LegalMove) -> Self {
        Self(submit_move_request::Choice::Index(legal.index()))
    }
}

impl From<v1::GameMove> for Choice {
    fn from(any: v1::GameMove) -> Self {
        Self(submit_move_request::Choice::Move(any))
    }
}

impl Client {
    /// Has a bot play a seat to the end of its match. Each turn that it is given holds the game,
    /// its options, and every event since the bot's last turn.
    pub async fn play<C: Into<Choice>>(
        &self,
        bot: impl AsyncFn(&v1::Update) -> C,
        seat_token: &str,
    ) -> Result<v1::Outcome> {
        loop {
            match self.play_from_start(&bot, seat_token).await {
                // A failover has lost events that the bot was given, so it is told the match again.
                Err(error) if error.known_reason() == ErrorReason::BeyondEnd => {}
                result => return result,
            }
        }
    }

    async fn play_from_start<C: Into<Choice>>(
        &self,
        bot: impl AsyncFn(&v1::Update) -> C,
        seat_token: &str,
    ) -> Result<v1::Outcome> {
        let (mut updates, mut turns) =
            (self.watch(seat_token, Default::default()), Turns::default());
        while let Some(update) = updates.try_next().await? {
            if let Some(outcome) = update.outcome {
                return Ok(outcome);
            }
            if update.seat.is_none() {
                return Err(Error::invalid("a bot needs a seat's token to play"));
            }
            if let Some(turn) = turns.after(update)
                && let Err(error) = self.submit(seat_token, &turn, bot(&turn).await).await
                && !LATE_MOVE_REASONS.contains(&error.known_reason())
            {
                return Err(error);
            }
        }
        Err(Error::ended_early())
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
    let client = Client::new(Config::from_env()?)?;
    match variable("CARDHALL_TOKEN") {
        Some(token) if token.starts_with("seat.") => client.play(bot, &token).await.map(drop),
        Some(token) if token.starts_with("entrant.") => {
            client.play_tournament(bot, &token, request).await.map(drop)
        }
        _ => Err(Error::invalid("set CARDHALL_TOKEN to an entrant token or a seat token")),
    }
}

/// Gathers one seat's updates into turns, and gives each turn once.
#[derive(Default)]
struct Turns {
    unread: v1::Update, // The events and seats that the bot has not seen, and the game.
    asked: Option<u32>,
}

impl Turns {
    fn after(&mut self, mut update: v1::Update) -> Option<v1::Update> {
        let unread = &mut self.unread;
        unread.events.append(&mut update.events);
        if !update.seats.is_empty() {
            unread.seats = mem::take(&mut update.seats);
        }
        if !update.game_id.is_empty() {
            (unread.game_id, unread.rules_version) =
                (mem::take(&mut update.game_id), update.rules_version);
            unread.options = update.options.take();
        }
        if update.legal_moves.is_empty() || Some(update.move_number()) <= self.asked {
            return None;
        }
        self.asked = Some(update.move_number());
        Some(v1::Update {
            events: mem::take(&mut unread.events),
            seats: mem::take(&mut unread.seats),
            game_id: unread.game_id.clone(),
            rules_version: unread.rules_version,
            options: unread.options.clone(),
            ..update
        })
    }
}
