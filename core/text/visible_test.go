package text

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/shell"
)

func TestNothingHidesInShownText(t *testing.T) {
	const sent = "a\x1b[2J\r\u202e\u200b\u3164\xff é删\n\tb"
	if got, want := Line(sent), `a\x1b[2J\r\u202e\u200b\u3164\xff é删\n\tb`; got != want {
		t.Errorf("Line gave %s", got)
	}
	if got := Block(sent); !strings.HasSuffix(got, "\\xff é删\n\tb") {
		t.Errorf("Block gave %s", got)
	}
}

func TestShortenKeepsBothEndsAndMarksTheCut(t *testing.T) {
	if got := Shorten("头"+strings.Repeat("é", 98)+"尾", 4); got != "头é[… 96 characters left out …]é尾" {
		t.Errorf("got %s", got)
	}
}

func FuzzQuote(f *testing.F) {
	for _, seed := range []string{"", "plain", "it's $(here) ~ *", "two\nlines\\ '\x1b\u202e\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		quoted := Quote(s)
		if !utf8.ValidString(quoted) || strings.ContainsFunc(quoted, unicode.IsControl) {
			t.Errorf("%q is not safe to show", quoted)
		}
		if words, err := shell.Fields(quoted, nil); !strings.Contains(s, "\x00") && (err != nil || len(words) != 1 || words[0] != s) {
			t.Errorf("%s reads back as %q (%v)", quoted, words, err)
		}
	})
}
