package authority

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"gatekeeper/core/consequence"
)

// Words is a person's message. It asks for a consequence when it gives the command itself,
// or the action and its object. In doubt it is silent.
type Words struct {
	own     string
	clauses []clause
	// onlyForbids is set for a paste, which can take something back but asks for nothing.
	onlyForbids bool
	// project and home are what the message's absolute paths are read against.
	project, home string
}

// Typed reads what the developer wrote to an agent or signed.
func Typed(message, project, home string) *Words {
	w := Posted(message, project, home)
	w.onlyForbids = isLongPaste(message)
	return w
}

// Doubtful reads a prompt that an agent may have written. It can take something back, in case
// the developer did type it, but asks for nothing.
func Doubtful(message, project, home string) *Words {
	w := Posted(message, project, home)
	w.onlyForbids = true
	return w
}

// Posted reads a maintainer's post, which may be long.
func Posted(message, project, home string) *Words {
	const longest = 20_000
	own := ownWords(strings.ToValidUTF8(message[:min(len(message), longest)], ""))
	return &Words{own: own, clauses: parse(own), onlyForbids: len(message) > longest, project: project, home: home}
}

// Own returns the writer's own words, without what they quoted or pasted.
func (w *Words) Own() string { return w.own }

// placeholder stands for the call's command while the message is parsed again.
const placeholder = "\uFDD4"

// Stance implements Content.
func (w *Words) Stance(c consequence.Consequence, command string) Stance {
	onAction := func(cl clause) Stance { return w.onAction(cl, c) }
	forbidden := slices.ContainsFunc(w.clauses, func(cl clause) bool { return onAction(cl) == Forbids })
	gives := func(command string) bool {
		marked := markCommand(w.own, command)
		if marked == w.own {
			return false
		}
		onCommand := w.follow(parse(marked), onPlaceholder)
		forbidden = forbidden || onCommand == Forbids
		return onCommand == Asks
	}
	given := GivesCommand(c, command, gives)
	switch {
	case forbidden:
		return Forbids
	case given:
		return Asks
	}
	return w.follow(w.clauses, onAction)
}

// follow reads the clauses in order. A retraction undoes what came before it; a prohibition is final.
func (w *Words) follow(clauses []clause, stanceOf func(clause) Stance) Stance {
	result := Silent
	for _, cl := range clauses {
		switch stance := stanceOf(cl); {
		case stance == Forbids:
			return Forbids
		case cl.retracts:
			result = Withdraws
		case stance == Asks && !cl.unsure && !w.onlyForbids:
			result = Asks
		}
	}
	return result
}

func markCommand(text, command string) string {
	parts := strings.Fields(command)
	if len(parts) == 0 || len(command) > len(text) || !strings.Contains(text, parts[0]) {
		return text
	}
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	pattern, err := regexp.Compile(`(^|[\s\p{Han}` + "`" + `"'“「：])` + strings.Join(parts, `[ \t]+`) + `($|[\s\p{Han}` + "`" + `"'”」，。；]|[.,;!?](?:\s|$))`)
	if err != nil {
		return text
	}
	return pattern.ReplaceAllString(text, "${1}"+placeholder+"${2}")
}

var runVerbs = vocab("run execute do use try type rerun re-run")

func onPlaceholder(cl clause) Stance {
	object := significant(directObject(cl.rest))
	object = slices.DeleteFunc(object, vocab("command following").has)
	switch {
	case cl.negated && slices.Contains(cl.all, placeholder):
		return Forbids
	case cl.negated || !slices.Equal(object, []string{placeholder}) || vocab("in on inside at from under").inAny(cl.rest):
		return Silent
	case runVerbs.has(cl.verb) || (cl.verb == "" && cl.alone && len(cl.rest) == 1):
		return Asks
	}
	return Silent
}

func (w *Words) onAction(cl clause, c consequence.Consequence) Stance {
	object := strings.Join(c.Objects, "")
	fits := slices.Contains(verbs[cl.verb], c.Action)
	if spellsOut(cl, c) {
		return map[bool]Stance{false: Asks, true: Forbids}[cl.negated]
	}
	if cl.negated {
		// "Don't force-push" and "don't delete it" forbid the action whatever its object.
		vague := head(cl.rest) == "" && len(after(cl.rest, boundaries)) == 0 || vocab("it them anything everything yet").has(head(cl.rest))
		mentions := object != "" && slices.ContainsFunc(cl.all, func(word string) bool { return w.names(word, object) || word == path.Base(object) })
		// "Push to main, but don't force-push" forbids only the stronger act.
		onlyForce := verbs[cl.verb] != nil && verbs[cl.verb][0] == consequence.ForcePush && c.Action == consequence.Push
		if !onlyForce && (mentions || (fits && (vague || object == "")) || (c.Action == consequence.ForcePush && cl.verb == "push" && vague)) {
			return Forbids
		}
		return Silent
	}
	forces := cl.verb == "push" && c.Action == consequence.ForcePush && vocab("--force -f --force-with-lease force").inAny(cl.rest)
	if (fits || forces) && w.namesObject(cl, c, object) {
		return Asks
	}
	return Silent
}
