//! Putting logs together from the chunks in which they are sent.

use std::{future::ready, mem};

use futures_util::TryStreamExt;

use crate::{Client, Responses, Result, v1};

impl Client {
    /// Gets the whole log of a match that is over.
    pub async fn get_log(&self, target: &str) -> Result<v1::Log> {
        let (client, match_id) = self.locate(target);
        let request = v1::GetLogRequest { match_id, ..Default::default() };
        let chunks = client.stream(request, |_, chunk| chunk.log.as_ref().is_some_and(has_ended));
        chunks.try_fold(v1::Log::default(), |log, chunk| ready(Ok(joined(log, chunk.log)))).await
    }

    /// The whole log of each match that is over and passes the filter, newest first.
    pub fn export_logs(&self, filter: v1::MatchFilter) -> Responses<v1::Log> {
        let request = v1::ExportLogsRequest { filter: Some(filter), ..Default::default() };
        let keep_place = |request: &mut v1::ExportLogsRequest, chunk: &v1::ExportLogsResponse| {
            if !chunk.resume_token.is_empty() {
                request.resume_token.clone_from(&chunk.resume_token);
            }
            false
        };
        let mut log = v1::Log::default();
        Box::pin(self.follow(request, keep_place, true).try_filter_map(move |chunk| {
            log = joined(mem::take(&mut log), chunk.log);
            ready(Ok(has_ended(&log).then(|| mem::take(&mut log))))
        }))
    }
}

/// A chunk with a header begins a log: the next one, or the same again after a break.
fn joined(mut log: v1::Log, chunk: Option<v1::Log>) -> v1::Log {
    let chunk = chunk.unwrap_or_default();
    if chunk.header.is_some() {
        return chunk;
    }
    log.entries.extend(chunk.entries);
    log
}

fn has_ended(log: &v1::Log) -> bool {
    log.entries.last().is_some_and(|entry| matches!(entry.kind, Some(v1::log_entry::Kind::End(_))))
}
