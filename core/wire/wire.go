// Package wire is the messages on the gate's socket. The hook links it on every tool call,
// so it uses nothing heavier than the operating system's own calls.
package wire

import (
	"encoding/binary"
	"errors"
	"io"
	"time"
)

// MaxInput is the size of the largest hook input. It leaves room for an 8 MiB file in which
// every byte needs a JSON escape.
const MaxInput = 64 << 20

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
	// Working is the heartbeat.
	Working Kind = 'w'
	// Output holds text for the hook to print before it ends.
	Output Kind = 'o'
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
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	buffer = binary.BigEndian.AppendUint32(append(buffer, byte(kind)), uint32(size))
	for _, part := range parts {
		buffer = append(buffer, part...)
	}
	return buffer
}

// Write sends one frame.
func Write(w io.Writer, kind Kind, parts ...[]byte) error {
	_, err := w.Write(Append(nil, kind, parts...))
	return err
}

// Size returns the length of the next frame's body without taking the frame.
func Size(r interface{ Peek(int) ([]byte, error) }) (int, error) {
	header, err := r.Peek(headerSize)
	if err != nil {
		return 0, err
	}
	return int(binary.BigEndian.Uint32(header[1:])), nil
}

// Read receives one frame. Memory grows with what arrives, not with what the header claims.
func Read(r io.Reader) (Frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return Frame{}, err
	}
	size := int64(binary.BigEndian.Uint32(header[1:]))
	if size > maxBody {
		return Frame{}, ErrTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(r, size))
	if err == nil && int64(len(body)) < size {
		err = io.ErrUnexpectedEOF
	}
	return Frame{Kind(header[0]), body}, err
}
