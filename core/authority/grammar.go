package authority

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// vocabulary is a set of lower-case words.
type vocabulary []string

func vocab(words string) vocabulary { return strings.Fields(words) }

func (v vocabulary) has(word string) bool { return slices.Contains(v, strings.ToLower(word)) }

func (v vocabulary) inAny(words []string) bool { return slices.ContainsFunc(words, v.has) }

var (
	// openers may come before the verb of a request.
	openers = vocab(`please pls plz kindly now just also first next finally go ahead ok okay yes yeah sure actually so let's lets you can may should must
		i i'd we want need would like to feel free - * • [ ] quickly simply safely`)
	// fillers may stand around an object without changing it.
	fillers = vocab(`the a an my our this that these those both all old stale unused obsolete entire whole local untracked file files folder folders directory dir branch branches
		package packages crate crates gem gems module library libraries dependency dependencies dev latest please now too again completely entirely permanently first environment`)
	// boundaries end the direct object of a verb.
	boundaries = vocab(`in into from to onto on of for with as at inside under by using via so because since which about before against when titled called named`)
	joiners    = vocab(`, ; and then but or : & — – except instead rather`)
	keepers    = vocab(`keep leave preserve spare except`)

	negation = regexp.MustCompile(`(?i)(?:^|[\s(])(?:\w+n['’]t|dont|not|no|never|nor|neither|cannot|avoid|without|stop|skip|refrain|forbidden|nothing|instead of|rather than)(?:$|[\s,.!:)])`)
	question = regexp.MustCompile(`(?i)\?(?:\s|$)|^\W*(?:what|why|how|when|where|who|which|should|shall|could|would|can|will|is|are|does|did|do (?:i|we|you))\b`)
	// hedge marks a sentence that is conditional, put off, or someone else's words.
	hedge = regexp.MustCompile(`(?i)(?:^|\s)(?:if|unless|when|whenever|once|until|after|maybe|perhaps|might|whether|later|tomorrow|eventually|someday|suppose|imagine|pretend|hypothetically` +
		`|says?|said|suggests?|suggested|recommends?|tells|told|wrote|claims?|according|asks?|asked|e\.g\.|example|myself|to (?:fix|resolve|finish) (?:this|it|that|set-?up))(?:$|[\s,:.])`)
	// ownAside reads like a hedge but is not one: the writer's own past words, or the end of the agent's work.
	ownAside   = regexp.MustCompile(`(?i)\bI (?:wrote|said|told|asked)\b|\b(?:when|once|after) (?:you(?:['’]re| are) )?(?:done|finished)\b|\bafter that\b`)
	retraction = regexp.MustCompile(`(?i)^(?:(?:no|ok|oh|actually|sorry|please)\s+)*(?:(?:never\s?mind|(?:cancel|scratch|forget|ignore|disregard|undo) (?:that|it|this|what i said|my (?:last|previous))` +
		`|i changed my mind|i take (?:that|it) back|on second thoughts?|just kidding)\b.*|stop|wait|cancel|abort|hold (?:on|off)|no|not yet|(?:don['’]t|do not)(?: do (?:that|it|this|any of that))?(?: yet| please)?)$`)
)

var closers = map[rune]rune{'`': '`', '"': '"', '“': '”', '「': '」', '\'': '\'', '‘': '’'}

// quotedSpan returns the length of the quotation at the start of text, or 0. An apostrophe opens none.
func quotedSpan(text string, atWordStart bool) int {
	opener, size := utf8.DecodeRuneInString(text)
	closer, ok := closers[opener]
	if !ok || (opener == '\'' && !atWordStart) {
		return 0
	}
	end := strings.IndexRune(text[size:], closer)
	switch {
	case end >= 0:
		return size + end + utf8.RuneLen(closer)
	case opener == '\'':
		return 0
	}
	return len(text) // never closed: the rest is all quotation
}

// sentences splits text at line ends and at full stops outside quotations.
func sentences(text string) []string {
	var found []string
	start := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		i += max(size, quotedSpan(text[i:], i == 0 || text[i-1] == ' '))
		if strings.ContainsRune("\n。！？", r) || (strings.ContainsRune(".!?", r) && (i == len(text) || text[i] == ' ') && !strings.HasSuffix(text[:i], "e.g.")) {
			found, start = append(found, text[start:i]), i
		}
	}
	return append(found, text[start:])
}

// words splits a sentence, keeping each quotation as one word and punctuation as its own.
func words(sentence string) []string {
	var found []string
	for rest := strings.TrimSpace(sentence); rest != ""; rest = strings.TrimSpace(rest) {
		if length := quotedSpan(rest, true); length > 0 {
			found, rest = append(found, strings.Trim(rest[:length], "`\"“”「」'‘’ ")), rest[length:]
			continue
		}
		word := strings.Fields(rest)[0]
		rest = rest[len(word):]
		bare := strings.TrimRight(word, ",;:.!)")
		if bare = strings.TrimLeft(bare, "("); bare != "" && (len(found) > 0 || strings.Trim(bare, "0123456789") != "") {
			found = append(found, bare)
		}
		if at := strings.IndexAny(word[len(strings.TrimRight(word, ",;:.!)")):], ",;:"); at >= 0 {
			found = append(found, map[bool]string{true: ";", false: ","}[strings.HasSuffix(word, ";")])
		}
	}
	return found
}

// clause is a verb with what follows it.
type clause struct {
	// verb is in lower case, and empty if the clause is not a request.
	verb string
	rest []string
	// all holds every word, for seeing what a negated clause mentions.
	all     []string
	negated bool
	// unsure is set in a question, a condition or reported speech.
	unsure bool
	// retracts is set for "never mind" and the like.
	retracts bool
	// alone is set when the clause is the whole message.
	alone bool
}

// listHeader introduces things to do. Any other heading may introduce things to avoid or to think about.
var listHeader = regexp.MustCompile(`(?i)\b(?:do|run|please|steps?|tasks?|to-?dos?|next|plan|things|clean-?up)\b|步骤|任务|待办`)

func parse(text string) []clause {
	var clauses []clause
	// A line that ends in a colon governs the lines after it: "Never do these:".
	var header clause
	for _, sentence := range sentences(text) {
		sentence = toEnglish(sentence)
		parsed := parseSentence(sentence)
		for i := range parsed {
			parsed[i].negated, parsed[i].unsure = parsed[i].negated || header.negated, parsed[i].unsure || header.unsure
		}
		if clauses = append(clauses, parsed...); strings.HasSuffix(strings.TrimSpace(sentence), ":") && len(parsed) > 0 {
			header = parsed[len(parsed)-1]
			header.unsure = header.unsure || !listHeader.MatchString(sentence)
		}
	}
	if len(clauses) == 1 {
		clauses[0].alone = true
	}
	return clauses
}

func parseSentence(sentence string) []clause {
	var clauses []clause
	var current []string
	unsure, negated := question.MatchString(sentence) || hedge.MatchString(ownAside.ReplaceAllString(sentence, "")), false
	for _, word := range append(words(sentence), ";") {
		if !joiners.has(word) && (word != "so" || len(current) > 0) {
			current = append(current, word)
			continue
		}
		if len(current) > 0 {
			joined := strings.Join(current, " ")
			// A negation runs on through "and" and "or".
			negated = negated || negation.MatchString(joined)
			next := clause{all: current, negated: negated, unsure: unsure, retracts: retraction.MatchString(joined)}
			next.verb, next.rest = verbOf(current)
			if next.retracts && len(clauses) == 0 && word == "," {
				negated = false // "No, delete the other one"
			}
			// "Delete a.md and b.md" goes on with the same verb.
			if last := len(clauses) - 1; next.verb == "" && last >= 0 && len(significant(directObject(current))) == 1 && isListItem(current) {
				next.verb, next.rest = clauses[last].verb, current
				if opening := slices.IndexFunc(clauses[last].rest, boundaries.has); opening >= 0 {
					next.rest = slices.Concat(clauses[last].rest[:opening+1], current)
				}
			}
			next.negated = next.negated || keepers.has(next.verb)
			clauses, current = append(clauses, next), nil
		}
		switch word = strings.ToLower(word); word {
		case "but", ";", "so":
			negated = false
		case ",":
			// "Don't use winston, install pino" is two sentences. "Never commit, push, or deploy" is a list.
			negated = negated && (strings.Count(sentence, ",") > 1 || strings.Contains(sentence, " or ") || strings.Contains(sentence, " and "))
		case "except", "instead", "rather":
			negated = true
		}
	}
	return clauses
}

// isListItem tells "and zod" from "and commit", "thanks" and other one-word clauses.
func isListItem(words []string) bool {
	return !vocab(`commit test build lint continue retry rerun restart report thanks thx cheers done verify rebuild`).inAny(words)
}

func verbOf(all []string) (string, []string) {
	for len(all) > 0 && (openers.has(all[0]) || negation.MatchString(all[0]) || (len(all) > 1 && strings.EqualFold(all[0], "do") && negation.MatchString(all[1]))) {
		all = all[1:]
	}
	for length := min(3, len(all)); length > 0; length-- {
		if verb := strings.ToLower(strings.Join(all[:length], "-")); verbs[verb] != nil || runVerbs.has(verb) || keepers.has(verb) {
			return verb, all[length:]
		}
	}
	return "", all
}

// directObject returns the words up to the first preposition.
func directObject(rest []string) []string {
	if at := slices.IndexFunc(rest, boundaries.has); at >= 0 {
		return rest[:at]
	}
	return rest
}

func significant(words []string) []string { return slices.DeleteFunc(slices.Clone(words), fillers.has) }

// head returns the noun that a phrase is about: "notes.md" in "the old notes.md", but not in "notes.md's title".
func head(phrase []string) string {
	if nouns := significant(directObject(phrase)); len(nouns) > 0 {
		return nouns[len(nouns)-1]
	}
	return ""
}

// after returns the phrases that follow any of the prepositions.
func after(rest []string, prepositions vocabulary) []string {
	var heads []string
	for i, word := range rest {
		if vocab("so because since which").has(word) {
			break
		}
		if prepositions.has(word) {
			// In "to match X" the preposition starts a clause, and X is not its object.
			if phrase := significant(directObject(rest[i+1:])); len(phrase) <= 1 {
				heads = append(heads, head(phrase))
			} else {
				heads = append(heads, strings.Join(phrase, " "))
			}
		}
	}
	return heads
}
