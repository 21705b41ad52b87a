package wire

import (
	"bytes"
	"slices"
	"strings"
)

// Outline is what can be told of an agent's payload without decoding it, even if it is cut off.
type Outline struct {
	// Event is the event's name in lower case, or empty if there is no telling.
	Event string
	// Depth is how deeply the JSON nests, and Values about how many values it holds.
	Depth, Values int
}

// The limits on a payload's shape. Decoding costs memory for each value, however small.
const (
	MaxDepth  = 200
	MaxValues = 200_000
)

// TooIntricate reports whether the payload is past a limit on its shape.
func (o Outline) TooIntricate() bool { return o.Depth > MaxDepth || o.Values > MaxValues }

// toolFreeEvents run no tool, so a failure on one must not get in the developer's way.
const toolFreeEvents = `sessionstart sessionend userpromptsubmit userpromptsubmitted beforesubmitprompt beforeagent afteragent
	posttooluse posttoolusefailure aftertool stop agentstop subagentstart subagentstop notification precompact postcompact configchange`

// RunsNoTool reports whether the event is plainly not a tool call.
func (o Outline) RunsNoTool() bool { return slices.Contains(strings.Fields(toolFreeEvents), o.Event) }

// StartsSession reports whether the event opens a session.
func (o Outline) StartsSession() bool { return o.Event == "sessionstart" }

// tellingKeys are the top-level keys that say which event a payload is. The first three hold its name.
var tellingKeys = []string{"hook_event_name", "hookEventName", "event", "timestamp", "tool_name", "tool", "toolName", "toolResult", "source", "prompt", "reason"}

// Skim reads the outline of a JSON object in one pass. It stands in for encoding/json, which
// would slow the start of every hook.
func Skim(payload []byte) Outline {
	var o Outline
	rest := bytes.TrimLeft(payload, "\uFEFF \t\r\n")
	if len(rest) == 0 || rest[0] != '{' {
		return o
	}
	top := map[string][]byte{}
	var key string
	var escaped bool // an escape may spell any key
	for depth, atKey := 0, true; len(rest) > 0; {
		mark := rest[0]
		switch rest = rest[1:]; mark {
		case '{', '[':
			depth++
			o.Depth, o.Values = max(o.Depth, depth), o.Values+1
		case '}', ']':
			if depth--; depth == 0 {
				rest = nil
			}
		case ',':
			atKey, o.Values = depth == 1, o.Values+1
		case '"':
			var quoted []byte
			if quoted, rest = cutString(rest); atKey {
				key, atKey = "", false
				escaped = escaped || bytes.IndexByte(quoted, '\\') >= 0
				if at := slices.IndexFunc(tellingKeys, func(k string) bool { return k == string(quoted) }); at >= 0 {
					key = tellingKeys[at]
					top[key] = nil
				}
			} else if depth == 1 {
				top[key] = quoted
			}
		}
	}
	if !escaped {
		o.Event = eventName(top)
	}
	return o
}

// cutString splits text at the quote that closes a string. A string that never closes reads as empty.
func cutString(text []byte) (quoted, rest []byte) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[:i], text[i+1:]
		}
	}
	return nil, nil
}

func eventName(top map[string][]byte) string {
	const longest = 64
	for _, key := range tellingKeys[:3] {
		if name := top[key]; len(name) > 0 {
			return strings.ToLower(string(name[:min(len(name), longest)]))
		}
	}
	// Copilot's events carry no name.
	has := func(key string) bool { _, found := top[key]; return found }
	switch {
	case !has("timestamp") || has("tool_name") || has("tool"):
	case has("toolResult"):
		return "posttooluse"
	case has("toolName"):
	case has("source"):
		return "sessionstart"
	case has("prompt"):
		return "userpromptsubmitted"
	case has("reason"):
		return "sessionend"
	}
	return ""
}
