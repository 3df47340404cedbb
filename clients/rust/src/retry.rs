use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    time::{Duration, Instant},
};

use tonic::transport::Channel;

use crate::play_stream::{Lane, PlayStream};
use crate::v1::{ErrorReason, play_command};
use crate::{Error, Result};

/// After this long with no failure, delays start from the shortest again.
const DELAY_RESET_AFTER: Duration = Duration::from_secs(10);

/// When to try a call again, and when to give up. The default outlasts a server's restart.
///
/// ```
/// # use std::time::Duration;
/// let retry = cardhall::Retry { patience: Duration::from_secs(600), ..Default::default() };
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Retry {
    /// How long to go on trying a server that has stopped answering.
    pub patience: Duration,
    /// The same for one that has never answered, as at a wrong address.
    pub first_contact: Duration,
    /// The delay after the first failure. It doubles after each.
    pub first_delay: Duration,
    /// The most that the delay grows to.
    pub longest_delay: Duration,
    /// For each try of a call that is not a stream.
    pub timeout: Duration,
    /// How long one of several servers may ignore pings before it is left.
    pub silence: Duration,
}

impl Default for Retry {
    fn default() -> Self {
        Self {
            patience: Duration::from_secs(120),
            first_contact: Duration::from_secs(2),
            first_delay: Duration::from_millis(50),
            longest_delay: Duration::from_secs(2),
            timeout: Duration::from_secs(30),
            silence: Duration::from_secs(4),
        }
    }
}

/// What a client's calls share: the servers, which is in use, and whether any has answered.
pub(crate) struct Servers {
    pub addresses: Vec<String>,
    pub channels: Vec<Channel>,
    pub play_streams: Vec<PlayStream>,
    pub retry: Retry,
    pub current: AtomicUsize,
    pub any_answered: AtomicBool,
}

/// The tries of one call.
pub(crate) struct Attempts<'a> {
    servers: &'a Servers,
    server: usize,
    failing_since: Option<Instant>,
    last_failures: HashMap<usize, Instant>,
    delay: Duration,
}

impl<'a> Attempts<'a> {
    pub fn new(servers: &'a Servers) -> Self {
        let (last_failures, delay) = Default::default();
        Self { servers, server: 0, failing_since: None, last_failures, delay }
    }

    /// The channel for the next try.
    pub fn begin(&mut self) -> Channel {
        self.server = self.servers.current.load(Relaxed);
        self.servers.channels[self.server].clone()
    }

    /// The next try of a seat, on the stream that the seats share.
    pub fn begin_watch(&mut self, watch: play_command::Watch) -> Lane {
        let channel = self.begin();
        self.servers.play_streams[self.server].watch(channel, watch)
    }

    pub fn answered(&mut self) {
        self.servers.any_answered.store(true, Relaxed);
        self.failing_since = None;
    }

    /// Waits for the next try, or gives the error if there is to be none.
    pub async fn wait_after(&mut self, mut error: Error) -> Result<()> {
        let servers = self.servers;
        servers.any_answered.fetch_or(!error.reason.is_empty(), Relaxed);
        if !error.is_retryable() {
            return Err(error);
        }
        if error.known_reason() != ErrorReason::WatcherTooSlow {
            // Many calls fail together, and only the first of them moves the client on.
            let next = (self.server + 1) % servers.channels.len();
            let _ = servers.current.compare_exchange(self.server, next, Relaxed, Relaxed);
        }
        if self.last_failures.values().all(|it| it.elapsed() > DELAY_RESET_AFTER) {
            self.delay = Duration::ZERO;
        }
        self.last_failures.insert(self.server, Instant::now());
        if self.should_give_up() {
            if error.reason.is_empty() {
                let addresses = servers.addresses.join(" or ");
                error.message = format!("no answer from a server at {addresses} ({error})");
            }
            return Err(error);
        }
        tokio::time::sleep(self.next_delay()).await;
        Ok(())
    }

    fn should_give_up(&mut self) -> bool {
        let Servers { retry, channels, any_answered, .. } = self.servers;
        let waited = self.failing_since.get_or_insert_with(Instant::now).elapsed();
        let none_answers =
            !any_answered.load(Relaxed) && self.last_failures.len() == channels.len();
        waited >= retry.patience || (none_answers && waited >= retry.first_contact)
    }

    fn next_delay(&mut self) -> Duration {
        let Servers { retry, current, .. } = self.servers;
        self.delay = self.delay.saturating_mul(2).max(retry.first_delay).min(retry.longest_delay);
        // Jitter keeps clients from all returning at once.
        let delay = self.delay.mul_f64(rand::random_range(0.5..1.0));
        // The delay is between two tries of one server, so another is tried at once.
        let failure = self.last_failures.get(&current.load(Relaxed));
        failure.map_or(Duration::ZERO, |failure| delay.saturating_sub(failure.elapsed()))
    }
}
