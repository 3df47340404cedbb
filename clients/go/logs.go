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
	for stretch, err := range Stream(ctx, c, c.Logs.GetLog, &pb.GetLogRequest{MatchId: id}, isWhole) {
		if err != nil {
			return nil, err
		}
		log = joined(log, stretch.GetLog())
	}
	return log, nil
}

// ExportLogs yields the whole log of each match that is over and passes the filter, newest first.
func (c *Client) ExportLogs(ctx context.Context, filter *pb.MatchFilter) iter.Seq2[*pb.Log, error] {
	return func(yield func(*pb.Log, error) bool) {
		request, log := &pb.ExportLogsRequest{Filter: filter}, &pb.Log{}
		for stretch, err := range Stream(ctx, c, c.Logs.ExportLogs, request, func() bool { return true }) {
			if err != nil {
				yield(nil, err)
				return
			}
			log = joined(log, stretch.GetLog())
			if stretch.ResumeToken == "" {
				continue
			}
			request.ResumeToken = stretch.ResumeToken
			if !yield(log, nil) {
				return
			}
		}
	}
}

// A stretch with a header begins a log: the next one, or the same again after a break.
func joined(log, stretch *pb.Log) *pb.Log {
	if stretch.GetHeader() != nil {
		return stretch
	}
	log.Entries = append(log.Entries, stretch.GetEntries()...)
	return log
}
