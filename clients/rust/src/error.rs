use std::{collections::HashMap, fmt};

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::v1;

/// The result of a call.
pub type Result<T> = std::result::Result<T, Error>;

/// A failed call.
///
/// ```no_run
/// # async fn example(client: cardhall::Client) {
/// use cardhall::v1::ErrorReason;
///
/// let error = client.get_match("absent").await.unwrap_err();
/// assert_eq!(error.known_reason(), ErrorReason::UnknownMatch);
/// # }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// The gRPC status code.
    pub code: Code,
    /// Stable, such as `"ILLEGAL_MOVE"`. It is empty if no server answered.
    pub reason: String,
    /// Why, for a person. Its wording may change.
    pub message: String,
    /// Details that depend on the reason, as error.proto lists them.
    pub parameters: HashMap<String, String>,
}

impl Error {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, reason: String::new(), message: message.into(), parameters: HashMap::new() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    pub(crate) fn ended_early() -> Self {
        Self::new(Code::Unavailable, "the stream ended too soon")
    }

    /// The reason as an enum. It is `Unspecified` for none, or for one from a newer server.
    pub fn known_reason(&self) -> v1::ErrorReason {
        v1::ErrorReason::from_str_name(&format!("ERROR_REASON_{}", self.reason)).unwrap_or_default()
    }

    /// Whether the same call may yet succeed.
    pub fn is_retryable(&self) -> bool {
        self.code == Code::Unavailable || self.looks_like_a_broken_connection()
    }

    fn looks_like_a_broken_connection(&self) -> bool {
        let codes = [Code::DeadlineExceeded, Code::Cancelled, Code::Internal, Code::Unknown];
        self.reason.is_empty() && codes.contains(&self.code)
    }

    /// tonic reports a proxy's refusal like a broken connection, and names the status in words.
    fn http_status(&self) -> Option<u16> {
        let (_, rest) = ["HTTP status code ", "response with status: "]
            .iter()
            .find_map(|words| self.message.split_once(words))?;
        rest.get(..3)?.parse().ok().filter(|_| self.looks_like_a_broken_connection())
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        let mut error = Self::new(status.code(), status.message());
        if let Some(info) = status.get_details_error_info() {
            (error.reason, error.parameters) = (info.reason, info.metadata);
        }
        match error.http_status() {
            Some(413) => Self::new(
                Code::ResourceExhausted,
                "a proxy refused the request as too large (HTTP 413)",
            ),
            Some(status @ 400..500) if status != 408 => {
                Self::invalid(format!("a proxy refused the request (HTTP {status})"))
            }
            _ => error,
        }
    }
}

impl From<v1::Error> for Error {
    fn from(refusal: v1::Error) -> Self {
        let v1::Error { code, reason, message, parameters } = refusal;
        Self { code: Code::from(code as i32), reason, message, parameters }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Protobuf cannot say that a field is always set.
pub(crate) fn present<T>(field: Option<T>) -> Result<T> {
    field.ok_or_else(|| Error::new(Code::DataLoss, "the server's answer is missing its content"))
}
