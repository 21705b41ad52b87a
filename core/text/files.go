package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file that a person saved into UTF-8 without a byte-order mark.
func Decode(saved []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	return decoded, err
}

// DecodeJSON reads JSON that a person saved, with or without comments and trailing commas.
// It refuses unknown keys, and its errors name the line.
func DecodeJSON[T any](saved []byte, into *T) error {
	source, err := Decode(saved)
	if err != nil {
		return err
	}
	if source, err = hujson.Standardize(source); err != nil {
		return errors.New(string(bytes.TrimPrefix([]byte(err.Error()), []byte("hujson: "))))
	}
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s cannot be a %s", LineAt(source, int(wrong.Offset)), wrong.Field, wrong.Value)
	}
	return err
}

// LineAt returns the number of the line that holds a byte offset.
func LineAt(source []byte, offset int) int {
	return 1 + bytes.Count(source[:max(0, min(offset, len(source)))], []byte("\n"))
}
