// Package cardhall is a client for Cardhall card game servers. It retries calls and resumes
// streams by itself, and never makes a move twice.
//
// Wherever a method takes a match, it accepts a match id, a seat token, an owner token or an
// invitation code. A token names its own match, and is sent as the credential.
package cardhall

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "cardhall.example/cardhall/cardhallv1"
)

// DefaultAddress is where `cardhall serve` listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:50051"

// Config describes a connection. Its zero value suits a server on this machine.
type Config struct {
	Address     string      // A server's gRPC port, or several with commas. Empty means DefaultAddress.
	APIKey      string      // Sent with every call that has no token.
	TLS         *tls.Config // Nil means no TLS.
	Retry       *Retry      // Nil means DefaultRetry().
	DialOptions []grpc.DialOption
}

// Client is a connection to a server. Goroutines may share it. Given several addresses, it uses
// the first until that fails, and then the next.
//
// Its fields are the generated stubs. Their unary calls are retried and fail with an [*Error],
// like the methods below. Pass their streams to [Stream], and give them a token with [WithToken].
type Client struct {
	Games       pb.GameServiceClient
	Matches     pb.MatchServiceClient
	Logs        pb.LogServiceClient
	Tournaments pb.TournamentServiceClient
	Admin       pb.AdminServiceClient
	Feeds       pb.FeedServiceClient

	servers      []*server
	current      atomic.Pointer[server]
	stopWatching context.CancelFunc
	apiKey       string
	retry        Retry
	answered     atomic.Bool // Whether a server ever has.
}

// NewClient makes a client, which connects when it is first used.
func NewClient(config Config) (*Client, error) {
	watching, stop := context.WithCancel(context.Background())
	c := &Client{stopWatching: stop, apiKey: config.APIKey, retry: DefaultRetry()}
	if config.Retry != nil {
		c.retry = *config.Retry
	}
	if err := c.dial(config); err != nil {
		c.Close()
		return nil, err
	}
	c.current.Store(c.servers[0])
	// With nowhere else to go, nothing is gained by giving up on a server early.
	if len(c.servers) > 1 && c.retry.Silence > 0 {
		for _, each := range c.servers {
			go each.watch(watching, c.retry.Silence)
		}
	}
	conn := failoverConn{c}
	c.Games = pb.NewGameServiceClient(conn)
	c.Matches = pb.NewMatchServiceClient(conn)
	c.Logs = pb.NewLogServiceClient(conn)
	c.Tournaments = pb.NewTournamentServiceClient(conn)
	c.Admin = pb.NewAdminServiceClient(conn)
	c.Feeds = pb.NewFeedServiceClient(conn)
	return c, nil
}

func (c *Client) dial(config Config) error {
	for address := range strings.SplitSeq(cmp.Or(config.Address, DefaultAddress), ",") {
		if address = strings.TrimSpace(address); address == "" {
			continue
		}
		if strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://") {
			return fmt.Errorf("a gRPC address is like %q, not %q", DefaultAddress, address)
		}
		conn, err := grpc.NewClient(address, append(c.dialOptions(config.TLS), config.DialOptions...)...)
		if err != nil {
			return err
		}
		c.servers = append(c.servers, &server{address: address, conn: conn})
	}
	if len(c.servers) == 0 {
		return fmt.Errorf("no server's address was given; one looks like %q", DefaultAddress)
	}
	return nil
}

// Address is that of the server that the next call will go to.
func (c *Client) Address() string {
	return c.current.Load().address
}

// leave moves on to the next server. Many calls fail together, and only the first of them does it.
func (c *Client) leave(failed *server) {
	next := (slices.Index(c.servers, failed) + 1) % len(c.servers)
	c.current.CompareAndSwap(failed, c.servers[next])
}

// Close ends the connections, and with them every call under way.
func (c *Client) Close() (err error) {
	c.stopWatching()
	for _, each := range c.servers {
		err = errors.Join(err, each.conn.Close())
	}
	return err
}

func (c *Client) dialOptions(tlsConfig *tls.Config) []grpc.DialOption {
	security := insecure.NewCredentials()
	if tlsConfig != nil {
		security = credentials.NewTLS(tlsConfig)
	}
	// gRPC would wait up to two minutes between tries to reconnect.
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 100*time.Millisecond, time.Second
	return []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 20 * time.Second}),
		// A stream may rightly be silent for hours, so only pings can show that the server is gone.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second}),
		// To size its windows, gRPC would otherwise answer nearly every update with a ping.
		grpc.WithStaticStreamWindowSize(1 << 20),
		grpc.WithStaticConnWindowSize(16 << 20),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64 << 20)),
	}
}

func (c *Client) callWithRetries(
	ctx context.Context, method string, request, response any, options ...grpc.CallOption,
) error {
	ctx, err := c.authorized(ctx)
	if err != nil {
		return err
	}
	request = withRequestID(request.(proto.Message))
	tries := attempts{client: c}
	for {
		failure := tries.next(ctx, func(ctx context.Context) error {
			ctx, cancel := c.retry.oneTry(ctx)
			defer cancel()
			return tries.server.conn.Invoke(ctx, method, request, response, options...)
		})
		if failure == nil {
			tries.answered()
			return nil
		}
		if err := tries.waitAfter(ctx, failure); err != nil {
			return err
		}
	}
}

// withRequestID gives the same request, made safe to send twice.
func withRequestID(request proto.Message) proto.Message {
	field := request.ProtoReflect().Descriptor().Fields().ByName("request_id")
	if field == nil || request.ProtoReflect().Has(field) {
		return request
	}
	clone := request.ProtoReflect().New()
	proto.Merge(clone.Interface(), request)
	clone.Set(field, protoreflect.ValueOfString(rand.Text()))
	return clone.Interface()
}

type tokenKey struct{}

// WithToken makes the calls that use the context send a token in place of the API key.
func WithToken(ctx context.Context, token string) context.Context {
	return context.WithValue(ctx, tokenKey{}, token)
}

func (c *Client) authorized(ctx context.Context) (context.Context, error) {
	credential, _ := ctx.Value(tokenKey{}).(string)
	if credential == "" {
		credential = c.apiKey
	}
	credential = strings.TrimSpace(credential)
	if credential == "" {
		return ctx, nil
	}
	if strings.ContainsFunc(credential, func(char rune) bool { return char < ' ' || char > '~' }) {
		const message = "that is not a token or an API key: it has characters that none has"
		return nil, &Error{Code: codes.Unauthenticated, Reason: "BAD_CREDENTIALS", Message: message}
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+credential), nil
}
