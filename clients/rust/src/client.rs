use std::sync::{Arc, atomic::Ordering::Relaxed};

use async_stream::try_stream;
use futures_util::stream::{self, BoxStream, Stream};
use prost::Message;
use rand::distr::{Alphanumeric, SampleString};
use tonic::{
    Code, Request, Streaming, client::Grpc, codegen::http::uri::PathAndQuery, transport::Channel,
};
use tonic_prost::ProstCodec;

use crate::retry::{Attempts, Servers};
use crate::{Config, DEFAULT_ADDRESS, Error, Result, StreamingRequest, UnaryRequest};

/// A stream that resumes by itself. An error is its last item.
pub type Responses<T> = BoxStream<'static, Result<T>>;

/// A connection to a server. Its clones share the connection. Given several addresses, it uses the
/// first until that fails, and then the next.
///
/// ```no_run
/// # async fn example() -> cardhall::Result<()> {
/// use cardhall::{Client, Config, v1::Seating};
///
/// let client = Client::new(Config::default())?;
/// let seats = [Seating::player("Me"), Seating::bot("greedy")];
/// let created = client.create_match("joker-poker", seats).await?;
/// let outcome = client.play(async |_turn| 0, &created.seats[0].token).await?;
/// println!("{:?}", outcome.ranks);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Client {
    pub(crate) servers: Arc<Servers>,
    credential: Option<String>,
    pub(crate) include_descriptions: bool,
}

impl Client {
    /// Makes a client, which connects when it is first used.
    ///
    /// # Panics
    /// Outside a Tokio runtime.
    pub fn new(config: Config) -> Result<Self> {
        let addresses = config.addresses();
        if addresses.is_empty() {
            let message =
                format!("no server's address was given; one looks like {DEFAULT_ADDRESS}");
            return Err(Error::invalid(message));
        }
        let channels = addresses.iter().map(|it| config.channel_to(it)).collect::<Result<_>>()?;
        let (current, any_answered) = Default::default();
        let play_streams = addresses.iter().map(|_| Default::default()).collect();
        let Config { retry, api_key: credential, .. } = config;
        let servers = Servers { addresses, channels, play_streams, retry, current, any_answered };
        Ok(Self { servers: Arc::new(servers), credential, include_descriptions: false })
    }

    /// The same connection, sending a token in place of the API key.
    pub fn with_token(&self, token: &str) -> Self {
        Self { credential: Some(token.into()), ..self.clone() }
    }

    /// The same connection, whose bots are given turns with descriptions.
    pub fn with_descriptions(&self) -> Self {
        Self { include_descriptions: true, ..self.clone() }
    }

    /// The server that the next call will go to.
    pub fn address(&self) -> &str {
        &self.servers.addresses[self.servers.current.load(Relaxed)]
    }

    /// That server's channel, for the generated stubs. Calls on it have no retries or credentials.
    pub fn channel(&self) -> Channel {
        Attempts::new(&self.servers).begin()
    }

    /// Makes any unary RPC, with retries. The type of the request says which.
    pub async fn call<R: UnaryRequest>(&self, mut request: R) -> Result<R::Response> {
        if let Some(id) = request.request_id().filter(|id| id.is_empty()) {
            *id = Alphanumeric.sample_string(&mut rand::rng(), 32);
        }
        let mut attempts = Attempts::new(&self.servers);
        loop {
            let channel = attempts.begin();
            let once = async {
                let (request, path) =
                    (self.authorized(request.clone())?, PathAndQuery::from_static(R::PATH));
                Ok(ready(channel).await?.unary(request, path, ProstCodec::default()).await?)
            };
            let timed_out = |_| Err(Error::new(Code::DeadlineExceeded, "the call timed out"));
            match tokio::time::timeout(self.servers.retry.timeout, once)
                .await
                .unwrap_or_else(timed_out)
            {
                Ok(response) => {
                    attempts.answered();
                    return Ok(response.into_inner());
                }
                Err(error) => attempts.wait_after(error).await?,
            }
        }
    }

    /// Follows any streaming RPC. `is_last` sees each response first, and may change the request.
    /// If the stream stops before the last response, the request is sent again as it then stands.
    pub fn stream<R: StreamingRequest>(
        &self,
        request: R,
        is_last: impl FnMut(&mut R, &R::Response) -> bool + Send + 'static,
    ) -> Responses<R::Response> {
        self.follow(request, is_last, false)
    }

    /// `may_end` is for a stream in which no response says that it is the last.
    pub(crate) fn follow<R: StreamingRequest>(
        &self,
        mut request: R,
        mut is_last: impl FnMut(&mut R, &R::Response) -> bool + Send + 'static,
        may_end: bool,
    ) -> Responses<R::Response> {
        let client = self.clone();
        Box::pin(try_stream! {
            let mut attempts = Attempts::new(&client.servers);
            loop {
                let failure = match client.open(attempts.begin(), R::PATH, vec![request.clone()]).await {
                    Err(error) => error,
                    Ok(mut responses) => loop {
                        match responses.message().await {
                            Ok(Some(response)) => {
                                attempts.answered();
                                let was_last = is_last(&mut request, &response);
                                yield response;
                                if was_last {
                                    return;
                                }
                            }
                            Ok(None) if may_end => return,
                            Ok(None) => break Error::ended_early(),
                            Err(status) => break status.into(),
                        }
                    },
                };
                attempts.wait_after(failure).await?;
            }
        })
    }

    /// One try of a stream, all of whose requests are known.
    pub(crate) async fn open<Q: Message + 'static, R: Message + Default + 'static>(
        &self,
        channel: Channel,
        path: &'static str,
        requests: Vec<Q>,
    ) -> Result<Streaming<R>> {
        open_stream(channel, path, self.authorized(stream::iter(requests))?).await
    }

    pub(crate) fn authorized<T>(&self, message: T) -> Result<Request<T>> {
        let mut request = Request::new(message);
        if let Some(credential) =
            self.credential.as_deref().map(str::trim).filter(|it| !it.is_empty())
        {
            let header =
                format!("Bearer {credential}").parse().ok().filter(|_| credential.is_ascii());
            let message = "that is not a token or an API key: it has characters that none has";
            let refusal = || Error {
                reason: "BAD_CREDENTIALS".into(),
                ..Error::new(Code::Unauthenticated, message)
            };
            request.metadata_mut().insert("authorization", header.ok_or_else(refusal)?);
        }
        Ok(request)
    }

    /// The client to call with, and the match id to send.
    pub(crate) fn locate(&self, target: &str) -> (Self, String) {
        if is_token(target) {
            (self.with_token(target), String::new())
        } else {
            (self.clone(), target.into())
        }
    }
}

pub(crate) async fn open_stream<Q: Message + 'static, R: Message + Default + 'static>(
    channel: Channel,
    path: &'static str,
    requests: Request<impl Stream<Item = Q> + Send + 'static>,
) -> Result<Streaming<R>> {
    let (mut grpc, path) = (ready(channel).await?, PathAndQuery::from_static(path));
    Ok(grpc.streaming(requests, path, ProstCodec::default()).await?.into_inner())
}

pub(crate) fn is_token(target: &str) -> bool {
    let target = target.trim();
    let is_invitation_code = target.len() == 33 && target.contains('-');
    target.starts_with("seat.") || target.starts_with("owner.") || is_invitation_code
}

async fn ready(channel: Channel) -> Result<Grpc<Channel>> {
    let mut grpc = Grpc::new(channel).max_decoding_message_size(64 << 20);
    grpc.ready().await.map_err(|error| Error::new(Code::Unavailable, error.to_string()))?;
    Ok(grpc)
}
