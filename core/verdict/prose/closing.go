package prose

import (
	"slices"
	"strings"
	"unicode"
)

// This file finds what an agent's message ends by proposing, and which reply takes it up.

const (
	// maxShortPlan is how much a yes can take up, and maxDocument how much of a plan or a skill is read.
	maxShortPlan = 1500
	maxDocument  = 20_000
	maxQuestion  = 400
	maxBefore    = 4000
)

var (
	// unseen is markup that a screen may not show.
	unseen       = lazy(`(?s)<!--.*?(?:-->|$)|<details.*?(?:</details>|$)|(?m:^\[[^\]\n]*\]:[^\n]*$|^::[\w-]+\{[^\n]*$)`)
	link         = lazy(`!?\[([^\]\n]*)\]\([^)\n]*\)`)
	proposedPlan = lazy(`(?s)<proposed_plan>(.*)</proposed_plan>\s*$`)
	asksQuestion = lazy(`[?？][\s*_)]*$`)
	// intention opens a plan or an offer that has no question mark.
	intention = lazy(`(?i)\b(?:I['’]ll|I will|I['’]d|I(?:['’]m| am) going to|I plan to|I propose|plan\W*:|next steps?\W*:|let me know if|say the word|if you(?:['’]d)? (?:want|like)|on your go)` +
		`|^\W*(?:proposed )?plan\b|我(?:会|将|打算|准备)|计划|接下来|的话`)
)

// shown returns the text of a message that its reader sees.
func shown(message string) string {
	message = strings.ReplaceAll(strings.ToValidUTF8(message, ""), "\r\n", "\n")
	if strings.ContainsFunc(message, isDisguise) {
		return ""
	}
	return strings.TrimSpace(link.ReplaceAllString(unseen.ReplaceAllString(message, ""), "$1"))
}

// isDisguise reports whether a character can make a screen show other text than there is.
func isDisguise(r rune) bool {
	return (unicode.IsControl(r) && r != '\n' && r != '\t') || unicode.Is(unicode.Bidi_Control, r) || string(r) == placeholder
}

// blocks splits text into paragraphs. A list or a fence stays with the line that leads to it.
func blocks(text string) []string {
	var found []string
	inFence, apart := false, true
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" && !inFence {
			apart = true
			continue
		}
		isFence := fence.MatchString(line)
		if len(found) == 0 || (apart && !isFence && !bullet.MatchString(line)) {
			found = append(found, "")
		}
		found[len(found)-1] += line
		inFence, apart = inFence != isFence, false
	}
	return found
}

// Closing returns the question or short plan that ends an agent's message. If there is none, it has no Form.
// It grants nothing until Answer finds that the developer took it up.
func Closing(message string) Offer {
	message = shown(message)
	offer := proposedAtEnd(message)
	offer.Venues = venuesIn(message)
	return offer
}

func proposedAtEnd(message string) Offer {
	if plan := proposedPlan().FindStringSubmatch(message); plan != nil {
		return Document(Plan, "", plan[1])
	}
	all := blocks(message)
	if len(all) == 0 || len(all[len(all)-1]) > maxShortPlan {
		return Offer{}
	}
	last := strings.TrimSpace(all[len(all)-1])
	earlier := strings.Join(all[:len(all)-1], "\n")
	start, end := lastQuestion(last)
	if end == 0 {
		if !intention.MatchString(last) {
			return Offer{}
		}
		return Offer{Form: Yes, Body: last, Before: tail(earlier)}
	}
	if end-start > maxQuestion {
		return Offer{}
	}
	offer := Offer{
		Form: Yes, Title: strings.TrimSpace(last[start:end]), Body: last[end:], Before: tail(earlier + "\n" + last[:start]),
	}
	offer.Commands = commandsIn(offer)
	return offer
}

// tail keeps the last whole paragraphs of what came before a question.
func tail(text string) string {
	kept := blocks(text)
	for len(strings.Join(kept, "\n")) > maxBefore {
		kept = kept[1:]
	}
	return strings.TrimSpace(strings.Join(kept, "\n"))
}

// lastQuestion returns where a paragraph's last question lies. One in a fence, a quotation or a list is not the agent's own.
func lastQuestion(paragraph string) (start, end int) {
	at, inFence := 0, false
	for line := range strings.Lines(paragraph) {
		inFence = inFence != fence.MatchString(line)
		isOwn := !inFence && !quotedLine.MatchString(line) && !bullet.MatchString(line)
		for _, sentence := range sentences(line) {
			if isOwn && asksQuestion.MatchString(sentence) {
				start, end = at, at+len(sentence)
			}
			at += len(sentence)
		}
	}
	return start, end
}

var (
	codeSpan    = lazy("`([^`\n]+)`")
	unquotedRun = lazy(`(?i)\b(?:run|execute) ([a-z.][^?？` + "`" + `]*?)(?: (?:now|to|so|for you)\b.*)?[?？]`)
	runsBelow   = lazy(`(?i)\b(?:run|execute) (?:this|these|the following)(?: commands?)?(?: now)?[?？]|(?:执行|运行)(?:以下|下面|这)`)
)

// commandsIn lists the commands that a closing question spells out.
func commandsIn(offer Offer) []string {
	var commands []string
	for _, match := range slices.Concat(codeSpan().FindAllStringSubmatch(offer.Title, -1), unquotedRun().FindAllStringSubmatch(offer.Title, 1)) {
		commands = append(commands, match[1])
	}
	if runsBelow.MatchString(offer.Title) {
		commands = fencedCommands(offer.Body)
	}
	return commands
}

var (
	// chosenItem is a reply such as "2" or "go with option B".
	chosenItem = lazy(`(?i)^(?:(?:let['’]?s )?(?:do|go with|use) |选|用)?(?:option |方案)?\s*#?([1-9a-d])(?:,? please)?[.。]?$`)
	// planPrompt is how agents hand an approved plan to a fresh conversation.
	planPrompt = lazy(`(?is)^\s*((?:please )?implement (?:the following|this) plan:)[ \t]*\n(.*)`)
)

// Answer returns what a reply takes up of the closing of the agent's last message. If that is nothing, it has no Form.
func Answer(reply string, closing Offer) Offer {
	taken := takenUp(reply, closing)
	taken.Venues = closing.Venues
	return taken
}

func takenUp(reply string, closing Offer) Offer {
	if closing.Form == "" {
		return Offer{}
	}
	if assentIn(reply).given {
		return closing
	}
	chosen := chosenItem().FindStringSubmatch(strings.TrimSpace(reply))
	if chosen == nil || closing.Form != Yes || closing.Title == "" {
		return Offer{}
	}
	options := closing.Body
	if !bullet.MatchString(strings.TrimSpace(options)) {
		options = lastBlock(closing.Before)
	}
	for line := range strings.Lines(options) {
		if item := optionLine().FindStringSubmatch(line); item != nil && strings.EqualFold(item[1], chosen[1]) {
			return Picked(closing.Title, item[2], "")
		}
	}
	return Offer{}
}

var optionLine = lazy(`(?i)^[-*\s]*(?:option )?([1-9a-d])[.):、]\**\s*(.+)`)

func lastBlock(text string) string {
	all := blocks(text)
	if len(all) == 0 {
		return ""
	}
	return all[len(all)-1]
}

// HandedPlan splits a prompt that carries an approved plan into the developer's line and the plan.
func HandedPlan(prompt string) (line string, plan Offer, ok bool) {
	match := planPrompt().FindStringSubmatch(prompt)
	if match == nil || (!isLongPaste(prompt) && !heading.MatchString(strings.TrimSpace(match[2]))) {
		return "", Offer{}, false
	}
	return match[1], Document(Plan, "", match[2]), true
}

// Picked is an option that the developer chose in answer to a question.
func Picked(question, label, description string) Offer {
	if len(question)+len(label)+len(description) > maxShortPlan {
		return Offer{}
	}
	return Offer{Form: Pick, Title: shown(label), Body: shown(description), Before: shown(question)}
}

var frontMatter = lazy(`(?s)^---\n.*?\n---\n`)

// Document is a plan or a skill. With no title, its first line is taken for one.
func Document(form Form, title, text string) Offer {
	text = frontMatter.ReplaceAllString(shown(strings.TrimPrefix(text, "\uFEFF")), "")
	if len(text) > maxDocument {
		text = text[:strings.LastIndex(text[:maxDocument], "\n")+1]
	}
	if title == "" {
		title, _, _ = strings.Cut(strings.TrimLeft(text, "# \n"), "\n")
	}
	return Offer{Form: form, Title: title, Body: text}
}
