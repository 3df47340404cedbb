//! A client for Cardhall card game servers. It retries calls and resumes streams by itself, and
//! never makes a move twice. It needs a Tokio runtime. To cancel a call, drop its future or stream.
//!
//! Wherever a method takes a `target`, it accepts a match id, a seat token, an owner token or an
//! invitation code. A token names its own match, and is sent as the credential.
#![warn(missing_docs)]

mod bots;
mod client;
mod config;
mod error;
mod feed;
mod ladders;
mod logs;
mod matches;
mod options;
mod play_stream;
mod retry;
mod rpc;
mod seat;
mod tables;
mod watching;

pub use bots::{Choice, run_bot};
pub use client::{Client, Responses};
pub use config::{Config, DEFAULT_ADDRESS};
pub use error::{Error, Result};
pub use retry::Retry;
pub use rpc::{StreamingRequest, UnaryRequest};
pub use tonic::Code;

/// The messages, enums and stubs that are generated from the protocol.
#[allow(missing_docs, clippy::all)]
pub mod v1 {
    tonic::include_proto!("cardhall.v1");
}
