package relay

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// inputError is a failure that starting the app would not mend.
type inputError string

func (e inputError) Error() string { return string(e) }

// explain turns a failure into a deny, unless the event is plainly not a tool call.
func explain(failure error, payload *[]byte) answer {
	if payload != nil && slices.Contains(harmlessEvents, eventName(*payload)) {
		return answer{passed: true, output: []byte("{}")}
	}
	advice := "Ask the developer to start it with `gatekeeper run`."
	if errors.As(failure, new(inputError)) {
		advice = "Tell the developer: `gatekeeper doctor` checks the set-up, and `gatekeeper run` starts the app."
	}
	return answer{reason: "Gatekeeper denied this call because " + failure.Error() + ". " + advice + " Do not work around the gate."}
}

// harmlessEvents run no tool, so failing to report one must not get in the developer's way.
var harmlessEvents = strings.Fields(`sessionstart sessionend userpromptsubmit userpromptsubmitted beforesubmitprompt beforeagent afteragent
	posttooluse posttoolusefailure aftertool stop agentstop subagentstart subagentstop notification precompact postcompact configchange`)

func startsSession(payload []byte) bool { return eventName(payload) == "sessionstart" }

// eventName finds the event's name among the top-level keys, even if the payload is cut off later on.
func eventName(payload []byte) string {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimLeft(payload, "\uFEFF")))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return ""
	}
	var keys []json.Token
	for {
		key, err := decoder.Token()
		if key == json.Delim('}') {
			return unnamedEvent(keys)
		}
		var field json.RawMessage
		if keys = append(keys, key); err != nil || decoder.Decode(&field) != nil {
			return ""
		}
		if key == "hook_event_name" || key == "hookEventName" || key == "event" {
			return strings.ToLower(strings.Trim(string(field), `"`))
		}
	}
}

// unnamedEvent tells Copilot's events apart by their keys, since they carry no name.
func unnamedEvent(keys []json.Token) string {
	has := func(key string) bool { return slices.Contains(keys, json.Token(key)) }
	switch {
	case !has("timestamp") || has("tool_name") || (has("toolName") && !has("toolResult")):
		return ""
	case has("source"):
		return "sessionstart"
	case has("prompt") || has("toolResult") || has("reason"):
		return "notification"
	}
	return ""
}
