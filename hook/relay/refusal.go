package relay

import "strconv"

// refusalOutput words a failure of the hook's own for the agents that do not pass standard error on to the model.
// It is the exit status that denies.
func refusalOutput(args []string, reason string) []byte {
	options, _ := parseOptions(args) // a misuse is the failure at hand
	switch quoted := strconv.Quote(reason); options.agent {
	case "copilot":
		return []byte(`{"permissionDecision":"deny","permissionDecisionReason":` + quoted + `}`)
	case "cursor":
		return []byte(`{"permission":"deny","user_message":` + quoted + `,"agent_message":` + quoted + `}`)
	}
	return nil
}
