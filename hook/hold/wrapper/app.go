//go:build unix

package wrapper

import (
	"errors"
	"io"
	"sync"
	"time"

	"gatekeeper/core/hold"
	"gatekeeper/core/wire"
)

// app is the path of the gate's socket.
type app string

// silence is how long the app may go without a heartbeat.
const silence = 5 * wire.Heartbeat

// ask makes one request, and gives up once withdrawn is closed. That may be nil.
func ask[Reply hold.Message](a app, request hold.Message, withdrawn <-chan struct{}) (Reply, error) {
	return askAnd[Reply](a, request, withdrawn, func(wire.Conn) {})
}

// claim returns a call's plan, and the descriptor of the rules that the app has begun for it, or -1.
func (a app) claim(claim *hold.Claim) (plan *hold.Plan, rules int, err error) {
	plan, err = askAnd[*hold.Plan](a, claim, nil, func(conn wire.Conn) { rules = wire.ReceiveDescriptor(conn) })
	return plan, rules, err
}

// askAnd is ask, with something more to read after the reply.
func askAnd[Reply hold.Message](a app, request hold.Message, withdrawn <-chan struct{}, readMore func(wire.Conn)) (reply Reply, err error) {
	conn, err := wire.Dial(string(a))
	if err != nil {
		return reply, err
	}
	hangUp := sync.OnceFunc(func() { _ = conn.Close() }) // a second time, the descriptor may be another's
	defer hangUp()
	patience := time.AfterFunc(silence, hangUp)
	defer patience.Stop()
	if withdrawn != nil {
		done := make(chan struct{})
		defer close(done)
		go func() {
			select {
			case <-withdrawn:
				hangUp()
			case <-done:
			}
		}()
	}
	if err := wire.Write(conn, wire.Hold, hold.Encode(request)); err != nil {
		return reply, err
	}
	for {
		frame, err := wire.Read(conn)
		switch {
		case err != nil:
			return reply, errors.New("the app did not answer")
		case frame.Kind == wire.Working:
			patience.Reset(silence)
		case frame.Kind == wire.Deny:
			return reply, errors.New(string(frame.Body))
		default:
			readMore(conn)
			return decode[Reply](frame)
		}
	}
}

func decode[Wanted hold.Message](frame wire.Frame) (Wanted, error) {
	message, _ := hold.Decode(frame.Body) // with no message, it is not the wanted one
	wanted, ok := message.(Wanted)
	if !ok || frame.Kind != wire.Hold {
		return wanted, hold.ErrMalformed
	}
	return wanted, nil
}

// tell sends a receipt or a report. The app notices one that is missing.
func (a app) tell(message hold.Message) { _, _ = ask[*hold.Noted](a, message, nil) }

func (a app) allows(question *hold.Question, withdrawn <-chan struct{}) (bool, error) {
	answer, err := ask[*hold.Answer](a, question, withdrawn)
	return err == nil && answer.Allow, err
}

// receive reads one message from the other process of the same call.
func receive[Wanted hold.Message](from io.Reader) (wanted Wanted, err error) {
	frame, err := wire.Read(from)
	if err != nil {
		return wanted, err
	}
	return decode[Wanted](frame)
}
