package podexec

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	gorilla "github.com/gorilla/websocket"
	"github.com/tidwall/gjson"

	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/web"
)

// The first byte of each message names its channel.
const (
	stdinChannel  = 0
	stdoutChannel = 1
	stderrChannel = 2
	statusChannel = 3
	closeChannel  = 255
)

// chunkSize keeps a message within one frame, since the server takes each frame for a message.
const chunkSize = 32 << 10

// errEnded fails a write to a command whose stream has ended. The reading side tells why it has.
var errEnded = errors.New("the command takes no more input")

// session is one command's connection.
type session struct {
	*gorilla.Conn
	client *kube.Client
	// heard says that something has come since the watchdog last looked, and delivering that our own side holds it up.
	heard, delivering atomic.Bool
	// These count the messages of input that we have begun and finished sending, and that the server has passed on.
	begun, sent, taken atomic.Int64
}

// stream gives up on a server that has shown no sign of life for the time of silence.
func (t Target) stream(outer context.Context, command Command, silence time.Duration) (Exit, error) {
	var helpers sync.WaitGroup
	ctx, cancel := context.WithCancelCause(outer)
	defer helpers.Wait()
	defer cancel(nil)
	connection, err := t.open(ctx, command)
	if err != nil {
		return Exit{}, err
	}
	s := &session{Conn: connection, client: t.Client}
	s.SetPongHandler(s.notePong)
	pings := make(chan struct{})
	helpers.Go(func() { s.ping(pings) })
	helpers.Go(func() {
		defer close(pings)
		if s.fallsSilent(ctx, silence, pings) {
			cancel(s.lost(context.DeadlineExceeded))
		}
	})
	if command.Input != nil {
		helpers.Go(func() {
			if err := s.send(command.Input); err != nil && !errors.Is(err, errEnded) {
				cancel(err)
			}
		})
	}
	status := &Head{Limit: 1 << 20}
	err = s.receive(map[byte]io.Writer{stdoutChannel: command.Stdout, stderrChannel: command.Stderr, statusChannel: status})
	switch {
	case err != nil:
		return Exit{}, err
	case gjson.Valid(status.String()):
		return s.exit(gjson.Parse(status.String()))
	case outer.Err() != nil:
		return Exit{}, s.lost(outer.Err())
	}
	return Exit{}, cmp.Or(context.Cause(ctx), s.lost(io.ErrUnexpectedEOF))
}

func (s *session) lost(cause error) error {
	return web.Explain(&url.Error{Op: "exec", URL: s.client.Server, Err: cause})
}

func (s *session) exit(status gjson.Result) (Exit, error) {
	code := status.Get(`details.causes.#(reason=="ExitCode").message`)
	if status.Get("status").String() != "Success" && !code.Exists() {
		return Exit{}, &RuntimeError{status.Get("message").String()}
	}
	return Exit{Code: int(code.Int()), ClosesInput: s.Subprotocol() == protocolV5}, nil
}

// receive passes on each channel until the connection ends. Its error is that of a writer.
func (s *session) receive(channels map[byte]io.Writer) error {
	buffer := make([]byte, chunkSize)
	for {
		_, message, err := s.NextReader()
		if err != nil {
			return nil
		}
		s.heard.Store(true)
		if _, err := io.ReadFull(message, buffer[:1]); err != nil {
			continue
		}
		for channel := channels[buffer[0]]; channel != nil && err == nil; {
			var count int
			count, err = message.Read(buffer)
			if err := s.deliver(channel, buffer[:count]); err != nil {
				return err
			}
		}
	}
}

func (s *session) deliver(channel io.Writer, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	s.delivering.Store(true)
	_, err := channel.Write(data)
	s.heard.Store(true)
	s.delivering.Store(false)
	return err
}

// send leaves the input open if it fails, so that the command does not take a part for the whole.
func (s *session) send(input func(io.Writer) error) error {
	message := make([]byte, 0, 1+chunkSize)
	buffered := bufio.NewWriterSize(writerFunc(func(data []byte) (int, error) {
		for chunk := range slices.Chunk(data, chunkSize) {
			if err := s.sendMessage(append(append(message, stdinChannel), chunk...)); err != nil {
				return 0, err
			}
		}
		return len(data), nil
	}), chunkSize)
	if err := input(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil || s.Subprotocol() != protocolV5 {
		return err
	}
	return s.sendMessage([]byte{closeChannel, stdinChannel})
}

func (s *session) sendMessage(message []byte) error {
	s.begun.Add(1)
	defer s.sent.Add(1)
	if s.WriteMessage(gorilla.BinaryMessage, message) != nil {
		return errEnded
	}
	return nil
}

// ping may wait behind input for any length of time. A deadline would break the connection.
func (s *session) ping(requests <-chan struct{}) {
	for range requests {
		_ = s.WriteControl(gorilla.PingMessage, strconv.AppendInt(nil, s.sent.Load(), 10), time.Time{})
	}
}

// notePong learns that the server has passed on all the input that went before the ping.
func (s *session) notePong(payload string) error {
	s.heard.Store(true)
	if count, err := strconv.ParseInt(payload, 10, 64); err == nil {
		s.taken.Store(count)
	}
	return nil
}

// fallsSilent watches until ctx ends. It asks for a ping only while nothing comes: a server that has sent all and
// closed its socket answers one with a reset, which drops the output that is still on its way.
func (s *session) fallsSilent(ctx context.Context, silence time.Duration, pings chan<- struct{}) bool {
	const looks = 6
	for quiet := 0; clock.Sleep(ctx, silence/looks) == nil; {
		if s.delivering.Load() || s.heard.Swap(false) {
			quiet = 0
			continue
		}
		select {
		case pings <- struct{}{}:
		default:
		}
		if quiet++; quiet < looks {
			continue
		}
		// While the command leaves its input unread, the server does not get to our pings.
		mayBeBlocked := s.taken.Load() < s.begun.Load()
		if !mayBeBlocked || !s.serverAnswers(ctx, silence) && !s.heard.Load() {
			return true
		}
		quiet = 0
	}
	return false
}

// serverAnswers asks over another connection. A refusal is an answer too.
func (s *session) serverAnswers(ctx context.Context, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_, err := s.client.ReadTextOnce(ctx, kube.Request{Ref: kube.Ref{Resource: kube.Resource{API: "version"}}})
	return err == nil || web.Status(err) != 0 && web.NotApplied(err)
}
