package cardhall

import (
	"errors"
	"regexp"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "cardhall.example/cardhall/cardhallv1"
)

// Error is a failed call. A call whose context ends fails with the context's cause instead.
type Error struct {
	Code       codes.Code
	Reason     string // Stable, such as "ILLEGAL_MOVE". Empty if the server gave no answer.
	Message    string
	Parameters map[string]string
}

var errEndedEarly = &Error{Code: codes.Unavailable, Message: "the stream ended too soon"}

func (e *Error) Error() string {
	return e.Message
}

// GRPCStatus lets [status.Code] see the code.
func (e *Error) GRPCStatus() *status.Status {
	return status.New(e.Code, e.Message)
}

// Retryable reports whether the same call may yet succeed.
func (e *Error) Retryable() bool {
	switch e.Code {
	case codes.Unavailable:
		return true
	case codes.DeadlineExceeded, codes.Canceled, codes.Internal, codes.Unknown:
		return e.Reason == "" // How gRPC itself reports a connection that broke.
	}
	return false
}

// ReasonOf says why the server refused a call. It is UNSPECIFIED for any other error.
func ReasonOf(err error) pb.ErrorReason {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return pb.ErrorReason(pb.ErrorReason_value["ERROR_REASON_"+refusal.Reason])
	}
	return pb.ErrorReason_ERROR_REASON_UNSPECIFIED
}

// gRPC reports a proxy's refusal like a broken connection, and names the status in its message.
var httpRefusal = regexp.MustCompile(`unexpected HTTP status code received from server: (4\d\d)`)

func fromHTTPStatus(status string) *Error {
	if status == "413" {
		return &Error{Code: codes.ResourceExhausted, Message: "a proxy refused the request as too large (HTTP 413)"}
	}
	return &Error{Code: codes.InvalidArgument, Message: "a proxy refused the request (HTTP " + status + ")"}
}

func fromRefusal(refusal *pb.Error) *Error {
	return &Error{codes.Code(refusal.Code), refusal.Reason, refusal.Message, refusal.Parameters}
}

func asError(failure error) *Error {
	if own, ok := errors.AsType[*Error](failure); ok {
		return new(*own)
	}
	answer := status.Convert(failure)
	err := &Error{Code: answer.Code(), Message: answer.Message()}
	for _, detail := range answer.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			err.Reason, err.Parameters = info.GetReason(), info.GetMetadata()
		}
	}
	found := httpRefusal.FindStringSubmatch(err.Message)
	if found != nil && found[1] != "408" && err.Code != codes.Unavailable && err.Retryable() {
		return fromHTTPStatus(found[1])
	}
	// gRPC reports a request that it cannot encode like a broken connection.
	if err.Reason == "" && strings.Contains(err.Message, "error while marshaling") {
		err.Code, err.Reason = codes.InvalidArgument, "BAD_REQUEST"
	}
	return err
}
