package wire

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"testing/iotest"
)

func TestFramesComeBackWholeOrNotAtAll(t *testing.T) {
	for _, size := range []int{0, 1, SmallBody - 1, SmallBody, SmallBody + 1, 5 * SmallBody} {
		body := bytes.Repeat([]byte("0123456"), size)[:size]
		var sent bytes.Buffer
		if err := Write(&sent, Event, body[:size/3], body[size/3:]); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(bytes.NewReader(sent.Bytes()[:sent.Len()-1])); err == nil {
			t.Errorf("a cut frame of %d bytes was read", size)
		}
		if frame, err := Read(iotest.HalfReader(&sent)); err != nil || frame.Kind != Event || !bytes.Equal(frame.Body, body) {
			t.Errorf("a frame of %d bytes came back with %d (%v)", size, len(frame.Body), err)
		}
	}
	if _, err := Read(strings.NewReader("e\xff\xff\xff\xff")); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a huge length gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(Append(Append(nil, Output, []byte("{}")), Pass))
	f.Add([]byte("e\x03\xff\xff\xffclaude\n"))
	f.Fuzz(func(t *testing.T, received []byte) {
		if frame, err := Read(bytes.NewReader(received)); err == nil && !bytes.HasPrefix(received, Append(nil, frame.Kind, frame.Body)) {
			t.Errorf("%q is not what was sent", frame)
		}
	})
}
