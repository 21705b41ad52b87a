package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gatekeeper/app/control"
	"gatekeeper/app/gate"
	"gatekeeper/app/process"
	"gatekeeper/core/wire"
)

const (
	maxConnections = 512
	// stall is how long a client may take to send its request, or to take a reply.
	stall = 4 * time.Second
	// largeRequest is the size above which only maxLarge requests are read and parsed at once.
	largeRequest = 1 << 20
	maxLarge     = 2
)

// Server answers the hook and the command line.
type Server struct {
	Gate *gate.Gate
	// These reach the parts of the app around the gate.
	State               func() control.State
	Raise, Stop, Reload func()

	lastEvent atomic.Int64
}

// Idle returns how long it has been since any agent's event.
func (s *Server) Idle() time.Duration { return time.Since(time.Unix(0, s.lastEvent.Load())) }

// Serve answers until ctx ends, and then until every request under way has been refused.
func (s *Server) Serve(ctx context.Context, listener *net.UnixListener) {
	s.lastEvent.Store(time.Now().UnixNano())
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	var running sync.WaitGroup
	defer running.Wait()
	slots, large := make(chan struct{}, maxConnections), make(chan struct{}, maxLarge)
	for {
		slots <- struct{}{}
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		running.Go(func() {
			defer func() { <-slots }()
			if err != nil { // out of descriptors, most likely; holding the slot slows the retries
				time.Sleep(time.Second)
				return
			}
			defer func() { _ = conn.Close() }()
			s.serve(ctx, &peer{conn: conn, input: bufio.NewReader(conn)}, large)
		})
	}
}

// peer is one connection. Its writes may come from several goroutines.
type peer struct {
	conn  *net.UnixConn
	input *bufio.Reader
	pid   int
}

func (p *peer) Write(frames []byte) (int, error) {
	_ = p.conn.SetWriteDeadline(time.Now().Add(stall)) // a closed connection fails the write too
	return p.conn.Write(frames)
}

// identify refuses any other user's process.
func (p *peer) identify() error {
	raw, err := p.conn.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := raw.Control(func(fd uintptr) { p.pid, err = wire.Peer(fd) })
	return errors.Join(controlErr, err)
}

// heartbeat shows the client that the app is alive, until ctx ends.
func (p *peer) heartbeat(ctx context.Context) {
	if ctx.Err() == nil {
		time.AfterFunc(wire.Heartbeat, func() {
			if ctx.Err() == nil && wire.Write(p, wire.Working) == nil {
				p.heartbeat(ctx)
			}
		})
	}
}

func (s *Server) serve(ctx context.Context, p *peer, large chan struct{}) {
	if p.identify() != nil {
		return
	}
	// The heartbeat outlasts ctx, so that a hook still hears the refusal that ending ctx brings.
	beating, stopBeating := context.WithCancel(context.WithoutCancel(ctx))
	defer stopBeating()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_ = p.conn.SetReadDeadline(time.Now().Add(stall)) // a closed connection fails the read too
	size, err := wire.Size(p.input)
	if err != nil {
		return
	}
	p.heartbeat(beating)
	release := func() {}
	if size > largeRequest {
		large <- struct{}{}
		release = sync.OnceFunc(func() { <-large })
		defer release()
		_ = p.conn.SetReadDeadline(time.Now().Add(stall))
	}
	frame, err := wire.Read(p.input)
	if err != nil {
		return
	}
	_ = p.conn.SetReadDeadline(time.Time{})
	// A request that waits for a human must not keep other large ones out.
	defer time.AfterFunc(stall, release).Stop()
	switch frame.Kind { //nolint:exhaustive // the other kinds are replies
	case wire.Event:
		go func() {
			_, _ = io.Copy(io.Discard, p.input)
			cancel() // the hook has gone, and its form goes with it
		}()
		s.answerHook(ctx, p, frame.Body)
	case wire.Control:
		s.answerCommand(ctx, p, frame.Body)
	}
}

func (s *Server) answerHook(ctx context.Context, p *peer, body []byte) {
	defer func() { s.lastEvent.Store(time.Now().UnixNano()) }()
	agent, payload, _ := bytes.Cut(body, []byte("\n"))
	self, _ := process.Find(p.pid) // a hook that has gone is nobody
	caller := gate.Caller{Owner: process.Owner(p.pid), IsHook: strings.HasPrefix(self.Name, "gatekeeper")}
	reply := s.Gate.Handle(ctx, caller, string(agent), payload)
	frames := wire.Append(nil, wire.Output, []byte(reply.Output))
	if reply.Passes {
		frames = wire.Append(frames, wire.Pass)
	} else {
		frames = wire.Append(frames, wire.Deny, []byte(reply.Reason))
	}
	_, _ = p.Write(frames) // a hook that hears nothing denies
}
