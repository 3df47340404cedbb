package cardhall

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	pb "cardhall.example/cardhall/cardhallv1"
)

// How long a move may wait for those of other seats whose bots are still thinking.
const batchDelay = time.Millisecond

// playStream is the Play stream that all of a client's seats share on one server. Once it has
// broken, each seat fails and asks the server for another.
type playStream struct {
	mutex      sync.Mutex
	lanes      map[uint32]*lane // By tag.
	lastTag    uint32
	awake      int // Lanes that are not waiting for a reply, and so may soon send something.
	unsent     []*pb.PlayCommand
	batchTimer *time.Timer
	sendable   chan struct{}
	broken     chan struct{}
	failure    error // Set before broken is closed.
}

// playStream opens one if need be. It lasts until it breaks or the client is closed.
func (s *server) playStream() *playStream {
	s.playMutex.Lock()
	defer s.playMutex.Unlock()
	if s.play == nil || s.play.isBroken() {
		p := &playStream{lanes: map[uint32]*lane{}, sendable: make(chan struct{}, 1), broken: make(chan struct{})}
		p.batchTimer = time.AfterFunc(batchDelay, func() { signal(p.sendable) })
		go func() {
			p.failure = p.read(s)
			close(p.broken)
		}()
		s.play = p
	}
	return s.play
}

func (p *playStream) isBroken() bool {
	select {
	case <-p.broken:
		return true
	default:
		return false
	}
}

func (p *playStream) read(s *server) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stream, err := pb.NewMatchServiceClient(s.conn).Play(ctx)
	if err != nil {
		return err
	}
	go p.write(stream)
	for {
		response, err := stream.Recv()
		if err == io.EOF {
			return errEndedEarly
		} else if err != nil {
			return err
		}
		p.deliver(response.Replies)
	}
}

func (p *playStream) deliver(replies []*pb.PlayReply) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, reply := range replies {
		if l := p.lanes[reply.Tag]; l != nil && reply.GetMoveAccepted() == nil {
			l.replies = append(l.replies, reply)
			l.wake()
		}
	}
}

func (p *playStream) write(stream pb.MatchService_PlayClient) {
	for {
		select {
		case <-p.broken:
			return
		case <-p.sendable:
		}
		p.mutex.Lock()
		commands := p.unsent
		p.unsent = nil
		p.batchTimer.Stop()
		p.mutex.Unlock()
		for batch := range slices.Chunk(commands, commandsInARequest) {
			if stream.Send(&pb.PlayRequest{Commands: batch}) != nil {
				return // Recv says why.
			}
		}
	}
}

// lane is one seat's share of a stream: the commands, updates and refusals that have its tag. One
// goroutine uses it.
type lane struct {
	stream  *playStream
	tag     uint32
	replies []*pb.PlayReply
	asleep  bool
	woken   chan struct{}
}

func (p *playStream) newLane() *lane {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lastTag++
	p.awake++
	l := &lane{stream: p, tag: p.lastTag, woken: make(chan struct{}, 1)}
	p.lanes[l.tag] = l
	return l
}

// send queues a command. It goes once every lane is asleep, or after batchDelay.
func (l *lane) send(command *pb.PlayCommand) {
	p := l.stream
	p.mutex.Lock()
	defer p.mutex.Unlock()
	command.Tag = l.tag
	if p.unsent = append(p.unsent, command); len(p.unsent) == 1 {
		p.batchTimer.Reset(batchDelay)
	}
}

// receive waits for replies. The stream's failure comes after the last of them.
func (l *lane) receive(ctx context.Context) ([]*pb.PlayReply, error) {
	for ctx.Err() == nil {
		wasBroken := l.stream.isBroken()
		if replies := l.takeOrSleep(); len(replies) > 0 {
			return replies, nil
		}
		if wasBroken {
			return nil, l.stream.failure
		}
		select {
		case <-l.woken:
		case <-l.stream.broken:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (l *lane) takeOrSleep() (replies []*pb.PlayReply) {
	l.stream.mutex.Lock()
	defer l.stream.mutex.Unlock()
	if replies, l.replies = l.replies, nil; len(replies) == 0 {
		l.sleep()
	}
	return replies
}

func (l *lane) close() {
	l.stream.mutex.Lock()
	defer l.stream.mutex.Unlock()
	delete(l.stream.lanes, l.tag)
	l.sleep()
}

// The caller of sleep or wake holds the stream's mutex.
func (l *lane) sleep() {
	if p := l.stream; !l.asleep {
		l.asleep = true
		if p.awake--; p.awake == 0 && len(p.unsent) > 0 {
			signal(p.sendable)
		}
	}
}

func (l *lane) wake() {
	if l.asleep {
		l.asleep = false
		l.stream.awake++
		signal(l.woken)
	}
}

func signal(flag chan<- struct{}) {
	select {
	case flag <- struct{}{}:
	default:
	}
}
