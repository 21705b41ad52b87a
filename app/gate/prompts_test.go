package gate_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestLabelledPrompts(t *testing.T) {
	t.Parallel()
	s := newScene(t, "[undo]", "enabled = false")
	labelled, err := os.ReadFile("testdata/prompts.txt")
	s.must(err)
	for i, conversation := range strings.Split(string(labelled), "\n\n") {
		session, said := fmt.Sprint("session-", i), ""
		for line := range strings.SplitSeq(strings.ReplaceAll(strings.TrimSpace(conversation), "\n|", "\r"), "\n") {
			mark, rest, _ := strings.Cut(strings.NewReplacer("\r ", "\n", "\r", "\n").Replace(line), " ")
			switch mark {
			case ">":
				s.say(session, rest)
				said += fmt.Sprintf("%q ", rest)
			case "+", "-", "?":
				reply, entry := s.try(session, rest), s.lastEntry()
				if reply.Passes != (mark == "+") || (reply.Passes && entry.By != "prompt") {
					t.Errorf("%s%s %s: %s by %s: %s", said, mark, rest, entry.Outcome, entry.By, entry.Reason)
				}
			}
		}
	}
}
