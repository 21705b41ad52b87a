package hold

import (
	"errors"
	"strconv"
	"strings"
)

// Message is a pointer to a Plan, or to one of the requests and replies.
type Message interface {
	// fields visits each field in order, to write it or to read it.
	fields(c *coder)
	name() string
}

// ErrMalformed is returned for bytes that Encode did not make.
var ErrMalformed = errors.New("the message about a held call is malformed")

// Encode gives a message's name and fields, each as "length:text". JSON would slow the start of the hook.
func Encode(m Message) []byte {
	c := coder{}
	c.text(new(m.name()))
	m.fields(&c)
	return c.written
}

// Decode reverses Encode.
func Decode(body []byte) (Message, error) {
	c := coder{reading: true, rest: string(body)}
	var name string
	c.text(&name)
	for _, m := range []Message{&Claim{}, &Plan{}, &Receipt{}, &Question{}, &Answer{}, &Changed{}, &Covered{}, &Report{}, &Noted{}, &Handover{}, &Kept{}} {
		if m.name() != name {
			continue
		}
		m.fields(&c)
		if !c.failed && c.rest == "" {
			return m, nil
		}
	}
	return nil, ErrMalformed
}

type coder struct {
	reading, failed bool
	rest            string
	written         []byte
}

func (c *coder) text(s *string) {
	if !c.reading {
		c.written = strconv.AppendInt(c.written, int64(len(*s)), 10)
		c.written = append(append(c.written, ':'), *s...)
		return
	}
	digits, rest, found := strings.Cut(c.rest, ":")
	size, err := strconv.Atoi(digits)
	if !found || err != nil || size < 0 || size > len(rest) {
		c.failed = true
		return
	}
	*s, c.rest = rest[:size], rest[size:]
}

func (c *coder) number(n *int) {
	digits := strconv.Itoa(*n)
	c.text(&digits)
	if c.reading {
		read, err := strconv.Atoi(digits)
		*n, c.failed = read, c.failed || err != nil
	}
}

func (c *coder) flag(b *bool) {
	word := strconv.FormatBool(*b)
	c.text(&word)
	if c.reading {
		*b = word == "true"
	}
}

func list[T any](c *coder, items *[]T, visit func(*T)) {
	count := len(*items)
	c.number(&count)
	for i := 0; i < count && !c.failed; i++ {
		if c.reading {
			*items = append(*items, *new(T))
		}
		visit(&(*items)[i])
	}
}

func (c *coder) texts(lists ...*[]string) {
	for _, items := range lists {
		list(c, items, c.text)
	}
}

func (*Claim) name() string    { return "claim" }
func (*Plan) name() string     { return "plan" }
func (*Receipt) name() string  { return "receipt" }
func (*Question) name() string { return "question" }
func (*Answer) name() string   { return "answer" }
func (*Changed) name() string  { return "changed" }
func (*Covered) name() string  { return "covered" }
func (*Report) name() string   { return "report" }
func (*Noted) name() string    { return "noted" }
func (*Handover) name() string { return "handover" }
func (*Kept) name() string     { return "kept" }

func (m *Claim) fields(c *coder) {
	c.text(&m.Token)
	c.text(&m.Session)
	c.text(&m.Script)
}

func (m *Plan) fields(c *coder) {
	c.text(&m.Call)
	c.text(&m.Session)
	c.flag(&m.Unheld)
	c.texts(&m.Write, &m.Folders, &m.Entries, &m.Hide, &m.Show, &m.Exposed, &m.Sockets, &m.Places, &m.Drop, &m.Set, &m.Guard)
	c.number((*int)(&m.Network))
	list(c, &m.Ports, c.number)
	c.text(&m.KeepIn)
}

func (m *Receipt) fields(c *coder) {
	c.text(&m.Call)
	c.number(&m.Landlock)
	c.flag(&m.Supervisor)
	c.flag(&m.Seatbelt)
	list(c, &m.Gaps, func(gap *Gap) {
		c.text((*string)(&gap.Kind))
		c.text(&gap.Detail)
	})
}

func (m *Question) fields(c *coder) {
	c.text(&m.Call)
	c.text(&m.Place)
	c.text(&m.Program)
	c.texts(&m.Names)
}

func (m *Answer) fields(c *coder) { c.flag(&m.Allow) }

func (m *Changed) fields(c *coder) {
	c.text(&m.Call)
	c.texts(&m.Paths)
	c.flag(&m.Late)
}

func (m *Covered) fields(c *coder) { c.texts(&m.Paths) }

func (m *Report) fields(c *coder) {
	c.text(&m.Call)
	list(c, &m.Refused, func(refusal *Refusal) {
		c.text((*string)(&refusal.Kind))
		c.text(&refusal.Target)
	})
	list(c, &m.PutBack, func(restored *Restored) {
		c.text(&restored.Path)
		c.text(&restored.Kept)
		c.text(&restored.Failure)
	})
}

func (*Noted) fields(*coder) {}

func (m *Handover) fields(c *coder) {
	m.Plan.fields(c)
	c.text(&m.Gate)
	c.texts(&m.Command, &m.Guarded)
	c.flag(&m.HasEnded)
	for _, n := range []*int{&m.Shell, &m.Status, &m.Landlock, &m.Ruleset, &m.Listener, &m.KeptCount} {
		c.number(n)
	}
}

func (m *Kept) fields(c *coder) {
	c.text(&m.Path)
	c.number(&m.Mode)
	c.text(&m.Content)
	c.text(&m.Stamp)
}
