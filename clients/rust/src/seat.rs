//! A bot's progress through one match, which outlasts any one stream.

use std::mem;

use crate::retry::Attempts;
use crate::v1::{self, ErrorReason, play_command, play_reply};
use crate::watching::resume_after;
use crate::{Choice, Client, Error, Result};

/// The match went on without the move, and an update says how.
const LATE_MOVE_REASONS: [ErrorReason; 4] = [
    ErrorReason::StaleMove,
    ErrorReason::TimedOut,
    ErrorReason::SeatForfeited,
    ErrorReason::MatchOver,
];

pub(crate) struct Seat {
    watch: play_command::Watch, // Its options say where to resume.
    turns: Turns,
    answer: Option<v1::SubmitMoveRequest>, // To the latest turn.
}

impl Seat {
    pub fn new(watch: play_command::Watch) -> Self {
        Self { watch, turns: Turns::default(), answer: None }
    }

    /// Goes on to the match's end, on one stream after another.
    pub async fn play<C: Into<Choice>>(
        mut self,
        client: &Client,
        bot: &impl AsyncFn(&v1::Update) -> C,
    ) -> Result<v1::Outcome> {
        let mut attempts = Attempts::new(&client.servers);
        loop {
            match self.play_on_one_stream(bot, &mut attempts).await {
                Ok(outcome) => return Ok(outcome),
                Err(error) => attempts.wait_after(error).await?,
            }
        }
    }

    async fn play_on_one_stream<C: Into<Choice>>(
        &mut self,
        bot: &impl AsyncFn(&v1::Update) -> C,
        attempts: &mut Attempts<'_>,
    ) -> Result<v1::Outcome> {
        let mut lane = attempts.begin_watch(self.watch.clone());
        let mut has_moved = false; // On this stream.
        loop {
            let replies = lane.receive().await.inspect_err(|_| {
                if has_moved {
                    attempts.answered(); // The move was not refused.
                }
            })?;
            let updates = updates_in(replies)?;
            let latest = updates.last().map_or(0, v1::Update::move_number);
            for update in updates {
                let was_given = self.turns.was_given(&update);
                if !was_given {
                    attempts.answered(); // Patience must run out if one move is always refused.
                }
                if let Some(outcome) = update.outcome {
                    lane.is_watching = false;
                    return Ok(outcome);
                }
                if update.seat.is_none() {
                    return Err(Error::invalid("a bot needs a seat's token to play"));
                }
                resume_after(self.watch.options.get_or_insert_default(), &update);
                match self.turns.after(update, latest) {
                    Some(turn) => self.answer = Some(bot(&turn).await.into().answering(&turn)),
                    None if was_given && !has_moved => {} // The answer was lost with a stream.
                    None => continue,
                }
                let (token, request) = (self.watch.token.clone(), self.answer.clone());
                let command = play_command::Move { seat: None, token, request };
                lane.send(play_command::Kind::Move(command));
                has_moved = true;
            }
        }
    }
}

/// A refusal fails them all, and the next try resumes before them.
fn updates_in(replies: Vec<play_reply::Kind>) -> Result<Vec<v1::Update>> {
    let is_late = |error: &Error| LATE_MOVE_REASONS.contains(&error.known_reason());
    let update_or_error = |reply| match reply {
        play_reply::Kind::Update(update) => Some(Ok(update)),
        play_reply::Kind::MoveAccepted(_) => None,
        play_reply::Kind::Refusal(it) => Some(it.into()).filter(|it| !is_late(it)).map(Err),
    };
    replies.into_iter().filter_map(update_or_error).collect()
}

/// Gathers one seat's updates into turns, and gives each turn once.
#[derive(Default)]
struct Turns {
    unread: v1::Update, // The events and seats that the bot has not seen, and the game.
    asked: Option<u32>,
}

impl Turns {
    /// Whether the update asks for a move that the bot has been asked for.
    fn was_given(&self, update: &v1::Update) -> bool {
        !update.legal_moves.is_empty() && Some(update.move_number()) <= self.asked
    }

    /// `latest` is the highest move number to have arrived. A bot that has fallen behind skips to it.
    fn after(&mut self, mut update: v1::Update, latest: u32) -> Option<v1::Update> {
        let is_open = !update.legal_moves.is_empty() && update.move_number() >= latest;
        let is_new = is_open && !self.was_given(&update);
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
        if !is_new {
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
