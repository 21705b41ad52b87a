package prose

import (
	"strings"

	"gatekeeper/core/consequence"
)

// Venue is a repository in which an agent suggested opening an issue or a pull request. It asks for nothing:
// it says where the developer's next request for that act may go.
type Venue struct {
	Action consequence.Action `json:"action"`
	// Name is "owner/name" or only the name, in lower case.
	Name string `json:"name"`
}

var (
	// suggestsVenue matches "file a bug upstream with `name`", and "report it to owner/name".
	suggestsVenue = lazy(`(?i)\b(?:(?:fil|open|rais|submit|creat|post|send)\w* (?:\S+ ){0,3}?(?:bugs?|issues?|reports?|(prs?|(?:pull|merge) requests?))` +
		`|report(?:ing)? (?:it|this|that))(?: upstream)? (?:with|in|on|to|against|at) (?:the )?` +
		"(?:`([\\w.-]+(?:/[\\w.-]+)?)`|(?:https://github\\.com/)?([\\w-]+/[\\w.-]*\\w))")
	advisesAgainst = lazy(`(?i)\b(?:not|no|never|without|avoid|instead|rather)\b|n['’]t\b`)
)

// venuesIn lists the last few that an agent's message suggests in its own words.
func venuesIn(message string) []Venue {
	const most = 3
	var venues []Venue
	for line := range strings.Lines(ownWords(tail(message))) {
		for _, sentence := range sentences(strings.ReplaceAll(line, "**", "")) {
			if venue, isSuggested := venueIn(sentence); isSuggested {
				venues = append(venues, venue)
			}
		}
	}
	return venues[max(0, len(venues)-most):]
}

func venueIn(sentence string) (venue Venue, isSuggested bool) {
	match := suggestsVenue().FindStringSubmatch(sentence)
	if match == nil {
		return venue, false
	}
	venue = Venue{consequence.OpenIssue, strings.ToLower(match[2] + match[3])}
	if match[1] != "" {
		venue.Action = consequence.PullRequest
	}
	before, _, _ := strings.Cut(sentence, match[0])
	return venue, !advisesAgainst.MatchString(before)
}
