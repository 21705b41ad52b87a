package prose

import (
	"path"
	"slices"
	"strings"

	"gatekeeper/core/consequence"
	"gatekeeper/core/verdict/authority"
)

// proposal is an Offer that has been read. It asks for the low and medium tiers, and for more only by commands.
type proposal struct {
	assent assent
	// requests holds each sentence by itself, so that a doubt in one does not spread.
	requests []*Words
	// files holds the sentences in which to name a file is to propose a change to it.
	files []*Words
	// folders lie outside the project, and are where a plan says that its edits are made.
	folders []string
	// commands are those of the closing question that may reach the high tier.
	commands []string
	// label is set for an option, which can also forbid: "Keep notes.md".
	label *Words
}

func (w *Words) sentence(text, topic string) *Words {
	read := newWords(text, w.project, w.home)
	read.checkout, read.venues, read.topic = w.checkout, w.venues, topic
	return read
}

var forTheReader = lazy(`(?i)^\s*(?:then |next,? )?(?:you\b|feel free|make sure|remember to|[你您])`)

func (w *Words) readOffer(offer Offer) *proposal {
	p := &proposal{assent: assent{given: true}}
	var asked, described []string
	topic := offer.Title + "\n" + offer.Body
	switch offer.Form {
	case Yes:
		p.assent = assentIn(w.own)
		asked, described = closingSteps(offer, p.assent)
		p.commands = w.commandsAsked(offer, p.assent)
		topic += "\n" + strings.Join(asked, "\n")
	case Pick:
		p.label = w.sentence(applyAll(markup, offer.Title), topic)
		asked = pickedSteps(offer)
	case Plan:
		asked = steps(offer.Body)
		described = asked
	case Skill:
		asked = steps(offer.Body)
	}
	for _, step := range asked {
		// In a skill "you" is the agent. From the agent, it is the developer.
		if offer.Form != Skill && forTheReader.MatchString(step) {
			continue
		}
		for _, request := range requests(step) {
			p.requests = append(p.requests, w.sentence(request, topic))
		}
	}
	for _, step := range described {
		if step = requests(step)[0]; isFirm(step) && !onlyDrawnOn.MatchString(step) {
			p.files = append(p.files, w.sentence(step, topic))
		}
	}
	if offer.Form == Plan {
		for _, sentence := range p.files {
			p.folders = slices.Concat(p.folders, sentence.Places(), sentence.siblings())
		}
	}
	return p
}

// stance never takes back the developer's own words, unless they picked an option that says so.
func (p *proposal) stance(c consequence.Consequence, command string, past bool) authority.Stance {
	if p.label != nil && p.label.stance(c, command) == authority.Forbids {
		return authority.Forbids
	}
	if !p.assent.reaches(c) {
		return authority.Silent
	}
	if c.Tier() > consequence.Medium {
		named := func(command string) bool { return slices.Contains(p.commands, command) }
		return asksIf(!past && authority.GivesCommand(c, command, named))
	}
	object := strings.Join(c.Objects, "")
	asks := p.proposesEdit(c, object) || (!past && p.editsInFolder(c, object))
	for _, request := range p.requests {
		if past {
			request = request.Past()
		}
		switch request.stance(c, command) {
		case authority.Asks:
			asks = true
		case authority.Forbids:
			if (object == "" || strings.Contains(request.own, path.Base(object))) && !statement.MatchString(request.own) {
				return authority.Silent
			}
		case authority.Silent, authority.Withdraws:
		}
	}
	return asksIf(asks)
}

func (p *proposal) proposesEdit(c consequence.Consequence, file string) bool {
	return c.Action == consequence.Change && slices.ContainsFunc(p.files, func(sentence *Words) bool {
		return slices.ContainsFunc(words(sentence.own), func(word string) bool {
			return sentence.namesFile(word, file) && (c.Kind == consequence.ProtectedFile || strings.Contains(word, "/"))
		})
	})
}

func (p *proposal) editsInFolder(c consequence.Consequence, file string) bool {
	return c.Kind == consequence.OutsideWrite && c.Action == consequence.Change &&
		slices.ContainsFunc(p.folders, func(folder string) bool { return p.files[0].names(folder, file) })
}

// siblingName heads the part of a plan that is about another repository: "In `shop-api`:".
var siblingName = lazy("(?i)^\\s*in (?:the )?`(\\w+(?:[-_.]\\w+)+)`(?: repo(?:sitory)?)?[:,]|`?(\\w[\\w.-]*)`? repo(?:sitory)?(?: changes)?:?\\s*$")

// siblings lists the folders beside the project that a sentence heads its work with.
func (w *Words) siblings() []string {
	match := siblingName().FindStringSubmatch(w.own)
	if match == nil {
		return nil
	}
	return []string{path.Join(path.Dir(w.project), match[1]+match[2])}
}

func asksIf(asked bool) authority.Stance {
	if asked {
		return authority.Asks
	}
	return authority.Silent
}
