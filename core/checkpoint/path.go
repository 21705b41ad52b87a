package checkpoint

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Path is an absolute file name. A name that is not valid UTF-8, which JSON would mangle,
// is stored in quotes with Go's escapes.
type Path string

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) {
		return []byte(p), nil
	}
	return []byte(strconv.Quote(string(p))), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(stored []byte) (err error) {
	name := string(stored)
	if strings.HasPrefix(name, `"`) {
		name, err = strconv.Unquote(name)
	}
	*p = Path(name)
	return err
}
