// Package relay carries one event from an agent to the app, and the answer back. It decides
// nothing. Agents run a tool when its hook merely fails, so every failure here is a deny.
package relay

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"gatekeeper/core/wire"
)

// The exit statuses that every agent understands.
const (
	exitPass = 0
	exitDeny = 2
)

// Limits bound the wait for the app.
type Limits struct {
	// Silence is how long the hook waits with no input and no heartbeat.
	Silence time.Duration
	// Total outlasts an approval form, and ends before the agent's own timeout.
	Total time.Duration
}

// DefaultLimits suit a 10-minute form and hook entries with an 11-minute timeout.
var DefaultLimits = Limits{Silence: 5 * wire.Heartbeat, Total: 10*time.Minute + 30*time.Second}

// Hook is one run of the hook program.
type Hook struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Signals        <-chan os.Signal
	Limits         Limits
}

type answer struct {
	output  []byte
	passed  bool
	reason  string
	failure error
}

// exchange is the work that Run may have to abandon part-way.
type exchange struct {
	payload atomic.Pointer[[]byte]
	alive   chan struct{}
	conn    atomic.Pointer[io.ReadWriteCloser]
}

// Run returns the hook's exit status.
func (h Hook) Run(args []string) int {
	if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
		_, _ = io.WriteString(h.Stderr, usage+"\nA coding agent runs this program; `gatekeeper install` sets that up.\n")
		return exitDeny
	}
	e := &exchange{alive: make(chan struct{}, 1)}
	done := make(chan answer, 1)
	go func() {
		defer func() {
			if recover() != nil {
				done <- answer{failure: errors.New("its hook crashed")}
			}
		}()
		done <- e.ask(args, h.Stdin)
	}()
	result := h.await(e, done)
	if conn := e.conn.Load(); conn != nil {
		_ = (*conn).Close() // the app withdraws any form
	}
	if result.failure != nil {
		result = explain(result.failure, e.payload.Load())
	}
	_, _ = h.Stdout.Write(result.output) // the status carries the decision
	if result.passed {
		return exitPass
	}
	_, _ = io.WriteString(h.Stderr, result.reason+"\n")
	return exitDeny
}

func (h Hook) await(e *exchange, done <-chan answer) answer {
	total, silence := time.NewTimer(h.Limits.Total), time.NewTimer(h.Limits.Silence)
	for {
		select {
		case result := <-done:
			return result
		case <-e.alive:
			silence.Reset(h.Limits.Silence)
		case <-h.Signals:
			return answer{failure: errors.New("its hook was told to stop before there was an answer")}
		case <-total.C:
			return answer{failure: errors.New("no answer came before the hook's deadline")}
		case <-silence.C:
			if e.payload.Load() == nil {
				return answer{failure: inputError("the hook's input never ended")}
			}
			return answer{failure: errors.New("the app is not responding")}
		}
	}
}

func (e *exchange) stillAlive() {
	select {
	case e.alive <- struct{}{}:
	default:
	}
}

func (e *exchange) ask(args []string, stdin io.Reader) answer {
	payload, err := io.ReadAll(io.LimitReader(stdin, wire.MaxInput+1))
	e.payload.Store(&payload)
	options, misuse := parseOptions(args)
	switch {
	case misuse != nil:
		return answer{failure: misuse}
	case err != nil:
		return answer{failure: inputError("the hook's input could not be read: " + err.Error())}
	case len(payload) > wire.MaxInput:
		return answer{failure: inputError("the hook's input is larger than the limit of 64 MiB")}
	}
	e.stillAlive()
	conn, err := options.connect(payload)
	if err != nil {
		return answer{failure: err}
	}
	e.conn.Store(&conn)
	if wire.Write(conn, wire.Event, []byte(options.agent+"\n"), payload) != nil {
		return answer{failure: errLost}
	}
	return e.receive(conn)
}

var errLost = errors.New("the app stopped before it answered")

func (e *exchange) receive(conn io.Reader) answer {
	var result answer
	for {
		frame, err := wire.Read(conn)
		switch {
		case err != nil:
			return answer{failure: errLost}
		case frame.Kind == wire.Working:
			e.stillAlive()
		case frame.Kind == wire.Output:
			result.output = frame.Body
		case frame.Kind == wire.Pass:
			result.passed = true
			return result
		case frame.Kind == wire.Deny && len(frame.Body) > 0:
			result.reason = string(frame.Body)
			return result
		default:
			return answer{failure: errors.New("the app's answer made no sense")}
		}
	}
}
