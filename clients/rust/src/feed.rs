//! What happens in an API key's matches.

use async_stream::try_stream;
use futures_util::{TryStreamExt, stream};

use crate::{Client, Responses, v1};

impl Client {
    /// The feed after a cursor, or with `""` from its start, until it has caught up.
    pub fn read_feed(&self, after: &str) -> Responses<v1::FeedItem> {
        let client = self.clone();
        let mut request = v1::ReadFeedRequest { after: after.into(), ..Default::default() };
        Box::pin(try_stream! {
            loop {
                let page = client.call(request.clone()).await?;
                for item in page.items {
                    yield item;
                }
                if page.caught_up {
                    return;
                }
                request.after = page.cursor;
            }
        })
    }

    /// The same, and then new items as they come. It never ends by itself.
    pub fn watch_feed(&self, after: &str) -> Responses<v1::FeedItem> {
        let request = v1::WatchFeedRequest { after: after.into() };
        let responses = self.stream(request, |request, response| {
            if let Some(last) = response.items.last() {
                request.after.clone_from(&last.cursor);
            }
            false
        });
        Box::pin(responses.map_ok(|it| stream::iter(it.items.into_iter().map(Ok))).try_flatten())
    }
}
