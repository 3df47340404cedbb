package cardhall

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	pb "cardhall.example/cardhall/cardhallv1"
)

// FromEnvironment makes a client for the server at CARDHALL_SERVER, with the API key CARDHALL_KEY.
// CARDHALL_TLS=1 connects with TLS, and CARDHALL_TLS_CA names the file of an authority to trust.
func FromEnvironment() (*Client, error) {
	config := Config{Address: os.Getenv("CARDHALL_SERVER"), APIKey: os.Getenv("CARDHALL_KEY")}
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv("CARDHALL_TLS"))) {
		config.TLS = &tls.Config{}
	}
	if path := os.Getenv("CARDHALL_TLS_CA"); path != "" {
		pem, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		config.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		if !config.TLS.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", path)
		}
	}
	return NewClient(config)
}

// RunBot plays whatever CARDHALL_TOKEN is for, a seat or a tournament, on the server that
// [FromEnvironment] finds. The terms are as in [Client.PlayTournament].
func RunBot(ctx context.Context, bot Bot, terms *pb.EnterTournamentRequest) error {
	client, err := FromEnvironment()
	if err != nil {
		return err
	}
	defer client.Close()
	switch token := strings.TrimSpace(os.Getenv("CARDHALL_TOKEN")); {
	case strings.HasPrefix(token, "entrant."):
		_, err = client.PlayTournament(ctx, bot, token, terms)
	case strings.HasPrefix(token, "seat."):
		_, err = client.Play(ctx, bot, token)
	default:
		err = errors.New(`set CARDHALL_TOKEN to a token that begins "seat." or "entrant."`)
	}
	return err
}
