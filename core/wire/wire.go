// Package wire is the messages on the gate's socket. The hook links it on every tool call,
// so it uses nothing heavier than the operating system's own calls.
package wire

import (
	"errors"
	"io"
	"time"
)

// MaxInput is the size of the largest hook input. It leaves room for an 8 MiB file in which
// every byte needs a JSON escape.
const MaxInput = 64 << 20

// SmallBody is the size up to which a frame is read at once. Nearly every event is smaller.
const SmallBody = 16 << 10

// Heartbeat is how often the app shows that it is still working on a request.
const Heartbeat = time.Second

// Kind says what a frame holds.
type Kind byte

// The kinds of frame. The hook's kind can only ask: nothing that it sends grants anything.
const (
	// Event holds an agent's name, a line break and the agent's payload.
	Event Kind = 'e'
	// Control holds a command-line request or its reply, as JSON.
	Control Kind = 'c'
	// Hold holds a held call's request or its reply, as core/hold encodes them.
	Hold Kind = 'h'
	// Working is the heartbeat.
	Working Kind = 'w'
	// Output holds text for the hook to print before it ends.
	Output Kind = 'o'
	// Setup holds a variable's name, a line break and a line, which the hook adds to the file that the variable names.
	Setup Kind = 's'
	// Pass ends the hook with no objection.
	Pass Kind = 'p'
	// Deny ends the hook with a refusal, and holds the reason.
	Deny Kind = 'd'
)

// Frame is one message: a kind, a 32-bit length and a body.
type Frame struct {
	Kind Kind
	Body []byte
}

const (
	headerSize = 5
	maxBody    = MaxInput + 1024
)

// ErrTooLarge is returned for a frame past the limit.
var ErrTooLarge = errors.New("the message is larger than 64 MiB")

// Append adds a frame, whose body is the parts in order, to buffer.
func Append(buffer []byte, kind Kind, parts ...[]byte) []byte {
	buffer = appendHeader(buffer, kind, total(parts))
	for _, part := range parts {
		buffer = append(buffer, part...)
	}
	return buffer
}

// appendHeader writes the length big-endian by hand: encoding/binary would link reflect.
func appendHeader(buffer []byte, kind Kind, size int) []byte {
	return append(buffer, byte(kind), byte(size>>24), byte(size>>16), byte(size>>8), byte(size))
}

func total(parts [][]byte) (size int) {
	for _, part := range parts {
		size += len(part)
	}
	return size
}

// Write sends one frame. A small one goes in one piece, and a large one is not copied.
func Write(w io.Writer, kind Kind, parts ...[]byte) error {
	if size := total(parts); size > SmallBody {
		parts = append([][]byte{appendHeader(nil, kind, size)}, parts...)
	} else {
		parts = [][]byte{Append(make([]byte, 0, headerSize+size), kind, parts...)}
	}
	for _, part := range parts {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// Incoming is a frame of which only the start has been read.
type Incoming struct {
	Frame
	// Size is the length that the whole body claims.
	Size int
}

// Begin reads a frame's header and up to SmallBody of its body, so that a header alone claims no memory.
func Begin(r io.Reader) (Incoming, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return Incoming{}, err
	}
	size := uint32(header[1])<<24 | uint32(header[2])<<16 | uint32(header[3])<<8 | uint32(header[4])
	if size > maxBody {
		return Incoming{}, ErrTooLarge
	}
	in := Incoming{Frame{Kind(header[0]), make([]byte, min(size, SmallBody))}, int(size)}
	if _, err := io.ReadFull(r, in.Body); err != nil {
		return Incoming{}, err
	}
	return in, nil
}

// Finish reads the rest of the frame.
func (in Incoming) Finish(r io.Reader) (Frame, error) {
	if len(in.Body) == in.Size {
		return in.Frame, nil
	}
	body := make([]byte, in.Size)
	if _, err := io.ReadFull(r, body[copy(body, in.Body):]); err != nil {
		return Frame{}, err
	}
	return Frame{in.Kind, body}, nil
}

// Read receives one frame.
func Read(r io.Reader) (Frame, error) {
	in, err := Begin(r)
	if err != nil {
		return Frame{}, err
	}
	return in.Finish(r)
}
