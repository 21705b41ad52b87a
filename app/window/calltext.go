package window

import (
	"slices"
	"strings"

	"golang.org/x/text/width"

	"gatekeeper/app/forms"
	"gatekeeper/core/text"
)

// span is a range of bytes.
type span struct{ from, to int }

// callText is a call with nothing invisible left in it, and its risky parts.
type callText struct {
	text   string
	marked []span
	isDiff bool
}

func newCallText(form forms.Form) callText {
	visible := func(raw string) string { return strings.ReplaceAll(text.Block(raw), "\t", "    ") }
	c := callText{text: visible(form.Call), isDiff: form.IsDiff}
	for _, open := range form.Open[:min(len(form.Open), 50)] {
		risky := visible(open.Origin.Command)
		if at := strings.Index(c.text, risky); at >= 0 && risky != "" && !slices.Contains(c.marked, span{at, at + len(risky)}) {
			c.marked = append(c.marked, span{at, at + len(risky)})
		}
	}
	return c
}

func cells(r rune) int {
	if r >= 0x1100 {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			return 2
		}
	}
	return 1
}

// row is one line on the screen.
type row struct {
	span
	// lineStart is the first byte of the line that it is part of.
	lineStart int
}

// wrap cuts the text into rows of at most this many columns.
func (c callText) wrap(columns int) []row {
	var rows []row
	current, used := row{}, 0
	for at, r := range c.text {
		if r == '\n' {
			current.to = at
			rows, current, used = append(rows, current), row{span{at + 1, at + 1}, at + 1}, 0
			continue
		}
		if used += cells(r); used > columns {
			current.to = at
			rows, current.from, used = append(rows, current), at, cells(r)
		}
	}
	current.to = len(c.text)
	return append(rows, current)
}

// markedIn returns the part of a row that is risky, from the first such byte to the last.
func (c callText) markedIn(r row) span {
	found := span{r.to, r.from}
	for _, m := range c.marked {
		if m.from < r.to && m.to > r.from {
			found = span{min(found.from, max(m.from, r.from)), max(found.to, min(m.to, r.to))}
		}
	}
	return found
}

// tail returns the end of the call on one line, in at most this many columns.
func (c callText) tail(columns int) string {
	trimmed := strings.TrimSpace(c.text)
	runes := []rune(text.OneLine(strings.ReplaceAll(strings.ToValidUTF8(trimmed[max(0, len(trimmed)-4096):], ""), "\n", " ¶ ")))
	start := len(runes)
	for used := 0; start > 0 && used+cells(runes[start-1]) <= columns; start-- {
		used += cells(runes[start-1])
	}
	return string(runes[start:])
}
