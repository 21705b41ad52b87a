// Package prose reads what a person's message asks for and forbids, in English and Chinese.
// Whether that counts is for package authority to say.
package prose

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gatekeeper/core/consequence"
	"gatekeeper/core/verdict/authority"
)

// Words is a person's message. It asks for a consequence when it gives the command itself,
// or the action and its object. In doubt it is silent.
type Words struct {
	own     string
	clauses []clause
	// onlyForbids is set for a paste, which can take something back but asks for nothing.
	onlyForbids bool
	// hasOthersWords is set when part of the message was quoted or pasted.
	hasOthersWords bool
	// project and home are what the message's absolute paths are read against.
	project, home string
	// commands remembers the stance on each command that the message holds.
	commands *sync.Map

	// topic is all the text that says what the request is about.
	topic    string
	checkout Checkout
	venues   []Venue
	// posted is set for a maintainer's words, and past once the developer has moved on.
	// Neither can mean the thing at hand, as "merge it" does.
	posted, past bool
	// proposal returns what the message took up. It is nil if it took up nothing.
	proposal func() *proposal
}

func newWords(own, project, home string) *Words {
	return &Words{own: own, topic: own + "\n" + toEnglish(own), clauses: parse(own), project: project, home: home, commands: &sync.Map{}}
}

// Typed reads what the developer wrote to an agent or signed.
func Typed(message, project, home string) *Words {
	w := read(message, project, home)
	w.onlyForbids = isLongPaste(message)
	return w
}

// Doubtful reads a prompt that an agent may have written. It can take something back, in case
// the developer did type it, but asks for nothing.
func Doubtful(message, project, home string) *Words {
	w := read(message, project, home)
	w.onlyForbids = true
	return w
}

// Posted reads a maintainer's post, which may be long.
func Posted(message, project, home string) *Words {
	w := read(message, project, home)
	w.posted, w.past = true, true
	return w
}

func read(message, project, home string) *Words {
	const longest = 20_000
	own := ownWords(strings.ToValidUTF8(message[:min(len(message), longest)], ""))
	w := newWords(own, project, home)
	w.onlyForbids = len(message) > longest
	w.hasOthersWords = len(strings.Fields(own)) != len(strings.Fields(message))
	return w
}

// Given returns the words as said in a checkout, and with the offer that they took up, if any.
func (w *Words) Given(checkout Checkout, offer Offer) *Words {
	given := *w
	given.checkout, given.venues = checkout, offer.Venues
	if offer.Form != "" && !w.onlyForbids {
		given.proposal = sync.OnceValue(func() *proposal { return given.readOffer(offer) })
	}
	return &given
}

// Past returns the words as they stand once the developer has gone on to something else.
func (w *Words) Past() *Words {
	past := *w
	past.past = true
	return &past
}

// MovesOn reports whether the message is a new request, and does not just tell the agent to go on.
func (w *Words) MovesOn() bool { return w.own != "" && !assentIn(w.own).bare }

// Own returns the writer's own words, without what they quoted or pasted.
func (w *Words) Own() string { return w.own }

// placeholder stands for the call's command while the message is parsed again.
const placeholder = "\uFDD4"

// Stance implements Content.
func (w *Words) Stance(c consequence.Consequence, command string) authority.Stance {
	stance := w.stance(c, command)
	if stance == authority.Asks && c.Tier() >= consequence.High && !w.isPlain(c, command) {
		stance = authority.Withdraws
	}
	if w.proposal == nil {
		return stance
	}
	// A bare yes has no doubts of its own, though "why not" reads like one.
	if stance == authority.Silent || (stance != authority.Asks && w.proposal().assent.bare) {
		return w.proposal().stance(c, command, w.past)
	}
	return stance
}

func (w *Words) stance(c consequence.Consequence, command string) authority.Stance {
	onAction := func(cl clause) authority.Stance { return w.onAction(cl, c) }
	if isForgeAct(c.Action) {
		call := asItRuns(c, command)
		onAction = func(cl clause) authority.Stance { return w.onForgeAct(cl, c, call) }
	}
	forbidden := slices.ContainsFunc(w.clauses, func(cl clause) bool { return onAction(cl) == authority.Forbids })
	gives := func(command string) bool {
		onCommand := w.onCommand(command)
		forbidden = forbidden || onCommand == authority.Forbids
		return onCommand == authority.Asks
	}
	given := authority.GivesCommand(c, command, gives)
	switch {
	case forbidden:
		return authority.Forbids
	case given:
		return authority.Asks
	}
	return w.follow(w.clauses, onAction)
}

// asItRuns returns the part of a call that has a consequence. A variable that points it elsewhere goes with it.
func asItRuns(c consequence.Consequence, command string) string {
	part := cmp.Or(c.Origin.Command, command)
	if strings.HasPrefix(command, c.Origin.Program+" {") {
		part = command
	}
	for _, variable := range repositoryVariable().FindAllString(command, -1) {
		part += " " + variable
	}
	return part
}

var repositoryVariable = lazy(`\bGH_REPO=\S+`)

func (w *Words) onCommand(command string) authority.Stance {
	// A call may have thousands of objects, and each brings the same two commands.
	if known, ok := w.commands.Load(command); ok {
		return known.(authority.Stance) //nolint:forcetypeassert // nothing else is stored
	}
	marked := markCommand(w.own, command)
	if marked == w.own {
		return authority.Silent
	}
	stance := w.follow(parse(marked), onPlaceholder)
	w.commands.Store(command, stance)
	return stance
}

// follow reads the clauses in order. A retraction undoes what came before it; a prohibition is final.
func (w *Words) follow(clauses []clause, stanceOf func(clause) authority.Stance) authority.Stance {
	result := authority.Silent
	for _, cl := range clauses {
		switch stance := stanceOf(cl); {
		case stance == authority.Forbids:
			return authority.Forbids
		case stance == authority.Asks && !cl.unsure && !w.onlyForbids:
			result = authority.Asks
		case cl.retracts, stance == authority.Withdraws && result == authority.Silent:
			result = authority.Withdraws
		}
	}
	return result
}

func markCommand(text, command string) string {
	parts := strings.Fields(command)
	if len(parts) == 0 || len(command) > len(text) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
		return text
	}
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	spelt, err := regexp.Compile(`(^|[\s\p{Han}` + "`" + `"'“「：])` + strings.Join(parts, `[ \t]+`) + `($|[\s\p{Han}` + "`" + `"'”」，。；]|[.,;!?](?:\s|$))`)
	if err != nil {
		return text
	}
	return spelt.ReplaceAllString(text, "${1}"+placeholder+"${2}")
}

var runVerbs = vocabulary("run execute do use try type rerun re-run")

func onPlaceholder(cl clause) authority.Stance {
	isCommand := func(phrase []string) bool {
		return slices.Equal(slices.DeleteFunc(significant(phrase), vocabulary("command following").has), []string{placeholder})
	}
	// "Deploy with X" runs X, and "replace the line with X" does not.
	means := slices.IndexFunc(cl.rest, vocabulary("with using via").has)
	byMeans := means >= 0 && isCommand(cl.rest[means+1:]) && isWeighty(cl.verb) && verbs()[cl.verb] != nil && verbs()[cl.verb][0] != consequence.Overwrite && means <= 3
	switch {
	case cl.negated && slices.Contains(cl.all, placeholder):
		return authority.Forbids
	case cl.negated || vocabulary("in on inside at from under against").inAny(cl.rest):
		return authority.Silent
	case byMeans, runVerbs.has(cl.verb) && isCommand(directObject(cl.rest)), cl.verb == "" && (cl.amidRequests || cl.isTask || cl.joiner == ":") && isCommand(cl.rest):
		return authority.Asks
	}
	return authority.Silent
}

func (w *Words) onAction(cl clause, c consequence.Consequence) authority.Stance {
	object := strings.Join(c.Objects, "")
	fits := slices.Contains(verbs()[cl.verb], c.Action)
	mentions := object != "" && slices.ContainsFunc(cl.all, func(word string) bool {
		return w.names(word, object) || word == path.Base(object) || isShortName(word, c, object)
	})
	forces := cl.verb == "push" && c.Action == consequence.ForcePush && vocabulary("--force -f --force-with-lease force").inAny(cl.rest)
	switch {
	case spellsOut(cl, c):
		return map[bool]authority.Stance{false: authority.Asks, true: authority.Forbids}[cl.negated]
	case cl.negated:
		return onNegation(cl, c, fits, mentions)
	case (fits || forces) && w.namesObject(cl, c, object), w.impliesObject(cl, c, object):
		return authority.Asks
	case castsDoubt(cl, c, mentions):
		return authority.Withdraws
	}
	return authority.Silent
}

// castsDoubt reports whether a clause that does not ask for a consequence may be a change of mind about it.
func castsDoubt(cl clause, c consequence.Consequence, mentions bool) bool {
	refersBack := len(cl.rest) > 1 && cl.verb == "" && vocabulary("it them").has(cl.rest[1]) && !vocabulary("do ship test").has(cl.rest[0])
	return c.Tier() >= cl.doubts || (c.Kind == consequence.WorkLoss && (mentions || refersBack))
}

func onNegation(cl clause, c consequence.Consequence, fits, mentions bool) authority.Stance {
	// "Don't force-push" and "don't delete it" forbid the action whatever its object.
	vague := isVague(cl)
	switch {
	case cl.verb == "force-push" && c.Action == consequence.Push:
		return authority.Silent // "Push to main, but don't force-push" forbids only the stronger act
	case mentions && c.Action == consequence.Install && statement.MatchString(cl.text()):
		return authority.Withdraws // "zod isn't installed" forbids nothing
	case c.Kind == consequence.ProtectedFile && describes(cl.text(), strings.Join(c.Objects, "")) && isOrder(cl):
		return authority.Forbids
	case mentions, fits && (vague || len(c.Objects) == 0), c.Action == consequence.ForcePush && cl.verb == "push" && vague:
		return authority.Forbids
	case vague, castsDoubt(cl, c, mentions):
		return authority.Withdraws
	case fits && !fillers.has(cl.rest[0]) && !boundaries.has(cl.rest[0]) && !vocabulary("any new more extra").has(cl.rest[0]):
		return authority.Silent // it names something else
	case c.Action == consequence.Install && packageNouns.inAny(cl.all), slices.ContainsFunc(cl.all, func(word string) bool { return hasStem(word, c) }):
		return authority.Withdraws // it may be about this, in other words
	}
	return authority.Silent
}

// isOrder tells "don't touch the workflow" from "the workflow never lints".
func isOrder(cl clause) bool {
	return cl.verb != "" || negation.MatchString(cl.all[0]) || vocabulary("touch touching changing editing modifying").inAny(cl.all)
}

// isVague reports whether a clause names no object.
func isVague(cl clause) bool {
	return head(cl.rest) == "" && len(after(cl.rest, boundaries)) == 0 || vocabulary("it them anything everything yet").has(head(cl.rest))
}

// hasStem reports whether a word is some form of a verb for the consequence: "deploying", "pushes".
func hasStem(word string, c consequence.Consequence) bool {
	word = strings.ToLower(word)
	return slices.ContainsFunc([]string{"", "s", "es", "ing", "ed"}, func(ending string) bool {
		stem := strings.TrimSuffix(word, ending)
		return slices.Contains(verbs()[stem], c.Action) || slices.Contains(verbs()[stem+"e"], c.Action) || slices.Contains(strings.Fields(c.Origin.Command), stem)
	})
}
