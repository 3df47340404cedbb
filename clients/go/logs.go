package cardhall

import (
	"context"
	"iter"

	pb "cardhall.example/cardhall/cardhallv1"
)

// GetLog gets the whole log of a match that is over.
func (c *Client) GetLog(ctx context.Context, match string) (*pb.Log, error) {
	ctx, id := locate(ctx, match)
	log := &pb.Log{}
	isWhole := func() bool {
		return len(log.Entries) > 0 && log.Entries[len(log.Entries)-1].GetEnd() != nil
	}
	for chunk, err := range Stream(ctx, c, c.Logs.GetLog, &pb.GetLogRequest{MatchId: id}, isWhole) {
		if err != nil {
			return nil, err
		}
		log = joined(log, chunk.GetLog())
	}
	return log, nil
}

// ExportLogs yields the whole log of each match that is over and passes the filter, newest first.
func (c *Client) ExportLogs(ctx context.Context, filter *pb.MatchFilter) iter.Seq2[*pb.Log, error] {
	return func(yield func(*pb.Log, error) bool) {
		request, log := &pb.ExportLogsRequest{Filter: filter}, &pb.Log{}
		for chunk, err := range Stream(ctx, c, c.Logs.ExportLogs, request, func() bool { return true }) {
			if err != nil {
				yield(nil, err)
				return
			}
			log = joined(log, chunk.GetLog())
			if chunk.ResumeToken == "" {
				continue
			}
			request.ResumeToken = chunk.ResumeToken
			if !yield(log, nil) {
				return
			}
		}
	}
}

// A chunk with a header begins a log: the next one, or the same again after a break.
func joined(log, chunk *pb.Log) *pb.Log {
	if chunk.GetHeader() != nil {
		return chunk
	}
	log.Entries = append(log.Entries, chunk.GetEntries()...)
	return log
}
