package prose

// Form is the way in which the developer took up words that they did not type.
type Form string

// The forms. The zero Form takes up nothing.
const (
	// Yes answers the question or short plan that ended the agent's message.
	Yes Form = "yes"
	// Pick is an option chosen in the agent's question tool.
	Pick Form = "pick"
	// Plan is a plan that was approved.
	Plan Form = "plan"
	// Skill is the file of a slash command or skill that the developer started.
	Skill Form = "skill"
)

// Offer is what the developer took up, as plain text.
type Offer struct {
	Form Form `json:"form,omitempty"`
	// Title is the question, the option or the command's name.
	Title string `json:"title,omitempty"`
	// Body is what came with it: the short plan, the option's description, the plan or the file.
	Body string `json:"body,omitempty"`
	// Before is what led up to it: the text before a question, or the question of an option.
	Before string `json:"before,omitempty"`
	// Commands are those in a closing question that were not traced to anything the agent read.
	Commands []string `json:"commands,omitempty"`
	// Venues count whether or not the offer was taken up.
	Venues []Venue `json:"venues,omitempty"`
}

// Map returns the offer with each of its texts changed.
func (o Offer) Map(change func(string) string) Offer {
	changed := Offer{Form: o.Form, Title: change(o.Title), Body: change(o.Body), Before: change(o.Before)}
	for _, command := range o.Commands {
		changed.Commands = append(changed.Commands, change(command))
	}
	for _, venue := range o.Venues {
		changed.Venues = append(changed.Venues, Venue{venue.Action, change(venue.Name)})
	}
	return changed
}

// Checkout is what a request may leave unsaid, as it was when the developer spoke.
type Checkout struct {
	Branch string `json:"branch,omitempty"`
	// Repositories holds the "owner/name" of each remote.
	Repositories []string `json:"repositories,omitempty"`
	// Package is the name in the root manifest on the shared branch.
	Package string `json:"package,omitempty"`
}
