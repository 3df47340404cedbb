//! Following one match, or many on one stream.

use std::{collections::BTreeMap, future::ready};

use async_stream::try_stream;
use futures_util::TryStreamExt;

use crate::client::is_token;
use crate::play_stream::{COMMANDS_IN_A_REQUEST, PLAY};
use crate::retry::Attempts;
use crate::v1::{self, play_command, play_reply, watch_options::Start};
use crate::{Client, Error, Responses};

impl Client {
    /// Updates to the end of the match, with each event once. The default options begin at the
    /// first event.
    pub fn watch(&self, target: &str, options: v1::WatchOptions) -> Responses<v1::Update> {
        let (client, match_id) = self.locate(target);
        let request = v1::WatchMatchRequest { match_id, options: Some(options) };
        let responses = client.stream(request, |request, response| {
            response.update.as_ref().is_some_and(|update| {
                resume_after(request.options.get_or_insert_default(), update);
                update.outcome.is_some()
            })
        });
        Box::pin(responses.try_filter_map(|response| ready(Ok(response.update))))
    }

    /// The same for many matches on one stream, until all of them are over.
    pub fn watch_many(
        &self,
        targets: impl IntoIterator<Item = impl Into<String>>,
        options: v1::WatchOptions,
    ) -> Responses<v1::Update> {
        let watches = targets.into_iter().map(|target| watch_command(target.into(), options));
        let (client, mut open) = (self.clone(), (1..).zip(watches).collect::<BTreeMap<_, _>>());
        Box::pin(try_stream! {
            let mut attempts = Attempts::new(&client.servers);
            while !open.is_empty() {
                let opened = client.open::<_, v1::PlayResponse>(attempts.begin(), PLAY, requests(&open));
                let failure = match opened.await {
                    Err(error) => error,
                    Ok(mut responses) => 'reading: loop {
                        let replies = match responses.message().await {
                            Ok(Some(response)) => response.replies,
                            Ok(None) => break Error::ended_early(),
                            Err(status) => break status.into(),
                        };
                        for v1::PlayReply { tag, kind } in replies {
                            match (kind, open.get_mut(&tag)) {
                                (Some(play_reply::Kind::Refusal(it)), _) => break 'reading it.into(),
                                (Some(play_reply::Kind::Update(update)), Some(watch)) => {
                                    attempts.answered();
                                    resume_after(watch.options.get_or_insert_default(), &update);
                                    if update.outcome.is_some() {
                                        open.remove(&tag);
                                    }
                                    yield update;
                                }
                                _ => {}
                            }
                        }
                        if open.is_empty() {
                            return;
                        }
                    },
                };
                attempts.wait_after(failure).await?;
            }
        })
    }
}

/// With the last event's time, the server can tell if a failover has lost that event.
pub(crate) fn resume_after(options: &mut v1::WatchOptions, update: &v1::Update) {
    options.start = Some(Start::AfterSequence(update.sequence()));
    if let Some(last) = update.events.last() {
        options.after_time = last.time;
    }
}

pub(crate) fn watch_command(target: String, options: v1::WatchOptions) -> play_command::Watch {
    let (match_id, token) = if is_token(&target) {
        (String::new(), target.trim().into())
    } else {
        (target, String::new())
    };
    play_command::Watch { match_id, token, options: Some(options) }
}

fn requests(open: &BTreeMap<u32, play_command::Watch>) -> Vec<v1::PlayRequest> {
    let commands: Vec<_> = open
        .iter()
        .map(|(&tag, watch)| v1::PlayCommand {
            tag,
            kind: Some(play_command::Kind::Watch(watch.clone())),
        })
        .collect();
    commands
        .chunks(COMMANDS_IN_A_REQUEST)
        .map(|it| v1::PlayRequest { commands: it.to_vec() })
        .collect()
}
