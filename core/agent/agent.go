// Package agent translates between each coding agent's hook format and the gate's own.
// No policy lives here.
package agent

import (
	"encoding/json"
	"fmt"

	"gatekeeper/core/call"
)

// Adapter speaks one agent's hook format.
type Adapter interface {
	// Parse reads a hook's input.
	Parse(payload []byte) (call.Event, error)
	// Pass is the reply that raises no objection. With approve set, it also answers the
	// prompt that the agent would show for the call.
	Pass(kind call.EventKind, approve bool) string
	// Declarations returns the JSON Schema of each of the agent's own tools.
	Declarations() map[string]json.RawMessage
}

// Adapters holds every agent by the name that its hook entry passes.
var Adapters = map[string]Adapter{"claude": claude{}}

// Named returns an agent's adapter.
func Named(name string) (Adapter, error) {
	if adapter, ok := Adapters[name]; ok {
		return adapter, nil
	}
	return nil, fmt.Errorf("%q is not an agent that this version knows", name)
}
