package cardhall

import (
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"

	pb "cardhall.example/cardhall/cardhallv1"
)

// Options gives a game's options by the names that ListGames has for them. It suits any game, even
// one whose messages this client lacks. The server refuses a name or a value that is wrong.
func Options(byName map[string]any) (*pb.GameOptions, error) {
	values, err := structpb.NewStruct(byName)
	if err != nil {
		return nil, err
	}
	packed, err := anypb.New(values)
	if err != nil {
		return nil, err
	}
	return &pb.GameOptions{Game: &pb.GameOptions_PlugIn{PlugIn: packed}}, nil
}
