//! The `Play` stream that all of a client's seats share on one server.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::stream;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tonic::{Request, transport::Channel};

use crate::client::open_stream;
use crate::v1::{self, play_command, play_reply};
use crate::{Error, Result};

pub(crate) const PLAY: &str = "/cardhall.v1.MatchService/Play";
pub(crate) const COMMANDS_IN_A_REQUEST: usize = 1000;

/// Opens when it is first used, and again after it has broken. It ends when it is dropped.
#[derive(Default)]
pub(crate) struct PlayStream(Mutex<Option<Open>>);

struct Open {
    commands: UnboundedSender<v1::PlayCommand>,
    lanes: Arc<Mutex<Lanes>>,
}

#[derive(Default)]
struct Lanes {
    by_tag: HashMap<u32, UnboundedSender<play_reply::Kind>>,
    last_tag: u32,
    failure: Option<Error>,
}

/// One seat's share of a stream: the commands and replies that have its tag.
pub(crate) struct Lane {
    tag: u32,
    commands: UnboundedSender<v1::PlayCommand>,
    replies: UnboundedReceiver<play_reply::Kind>,
    lanes: Arc<Mutex<Lanes>>,
    /// Whether the server must be told when the lane is dropped.
    pub is_watching: bool,
}

impl PlayStream {
    pub fn watch(&self, channel: Channel, watch: play_command::Watch) -> Lane {
        let mut current = lock(&self.0);
        current.take_if(|open| lock(&open.lanes).failure.is_some());
        let Open { commands, lanes } = current.get_or_insert_with(|| Open::new(channel));
        let (sender, replies) = unbounded_channel();
        let mut all = lock(lanes);
        all.last_tag += 1;
        let tag = all.last_tag;
        if all.failure.is_none() {
            all.by_tag.insert(tag, sender);
        }
        let (commands, lanes) = (commands.clone(), lanes.clone());
        let lane = Lane { tag, commands, replies, lanes, is_watching: true };
        lane.send(play_command::Kind::Watch(watch));
        lane
    }
}

impl Open {
    fn new(channel: Channel) -> Self {
        let ((commands, unsent), lanes) = (unbounded_channel(), Arc::<Mutex<Lanes>>::default());
        let shared = lanes.clone();
        tokio::spawn(async move {
            let failure = run(channel, unsent, &shared).await.err();
            let mut lanes = lock(&shared);
            lanes.failure = Some(failure.unwrap_or_else(Error::ended_early));
            lanes.by_tag.clear();
        });
        Self { commands, lanes }
    }
}

async fn run(
    channel: Channel,
    unsent: UnboundedReceiver<v1::PlayCommand>,
    lanes: &Mutex<Lanes>,
) -> Result<()> {
    // Another task polls this, so it finds every move that the seats made in one turn of theirs.
    let requests = stream::unfold(unsent, async |mut unsent| {
        let mut commands = Vec::new();
        let count = unsent.recv_many(&mut commands, COMMANDS_IN_A_REQUEST).await;
        (count > 0).then_some((v1::PlayRequest { commands }, unsent))
    });
    let mut responses = open_stream(channel, PLAY, Request::new(requests)).await?;
    while let Some(v1::PlayResponse { replies, .. }) = responses.message().await? {
        let lanes = lock(lanes);
        for v1::PlayReply { tag, kind } in replies {
            if let Some((lane, kind)) = lanes.by_tag.get(&tag).zip(kind) {
                let _ = lane.send(kind); // A lane that is being dropped needs no more.
            }
        }
    }
    Ok(())
}

impl Lane {
    pub fn send(&self, kind: play_command::Kind) {
        // If the stream has broken, `receive` says why.
        let _ = self.commands.send(v1::PlayCommand { tag: self.tag, kind: Some(kind) });
    }

    /// Every reply that has arrived, and at least one. The stream's failure comes after the last.
    pub async fn receive(&mut self) -> Result<Vec<play_reply::Kind>> {
        let mut replies = Vec::new();
        if self.replies.recv_many(&mut replies, usize::MAX).await == 0 {
            return Err(lock(&self.lanes).failure.clone().unwrap_or_else(Error::ended_early));
        }
        Ok(replies)
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        lock(&self.lanes).by_tag.remove(&self.tag);
        if self.is_watching {
            self.send(play_command::Kind::Unwatch(Default::default()));
        }
    }
}

/// No code that can panic runs under these locks.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
