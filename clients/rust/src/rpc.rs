use prost::Message;

use crate::v1;

/// A request that [`Client::call`](crate::Client::call) can send.
pub trait UnaryRequest: Message + Clone + 'static {
    /// What the server answers.
    type Response: Message + Default + 'static;
    /// The RPC's path.
    const PATH: &str;

    /// The field that makes this request safe to send twice, if it has one.
    fn request_id(&mut self) -> Option<&mut String> {
        None
    }
}

/// A request that [`Client::stream`](crate::Client::stream) can send.
pub trait StreamingRequest: Message + Clone + 'static {
    /// What the server sends, any number of times.
    type Response: Message + Default + 'static;
    /// The RPC's path.
    const PATH: &str;
}

include!(concat!(env!("OUT_DIR"), "/rpcs.rs"));
