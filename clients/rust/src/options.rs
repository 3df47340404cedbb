use prost::Message;
use prost_types::{Any, Struct, Value};

use crate::v1;

impl v1::GameOptions {
    /// A game's options by the names that `ListGames` has for them. This suits any game, even one
    /// whose messages this client lacks. The server refuses a name or a value that is wrong.
    ///
    /// ```
    /// cardhall::v1::GameOptions::by_name([("target", 50.into()), ("passing", "left".into())]);
    /// ```
    pub fn by_name<'a>(values: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let fields = values.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let type_url = "type.googleapis.com/google.protobuf.Struct".into();
        let packed = Any { type_url, value: Struct { fields }.encode_to_vec() };
        Self { game: Some(v1::game_options::Game::PlugIn(packed)) }
    }
}
