package agent

import (
	"maps"

	"gatekeeper/core/call"
)

func specific(event string, f fields) fields {
	f["hookEventName"] = event
	return fields{"hookSpecificOutput": f}
}

// claudeReply is the form that Claude Code, ZCode and Codex share. Codex takes an allow
// before a call for a failure, so there only its own prompt is answered.
func claudeReply(allowsEarly bool) func(call.EventKind, Answer) fields {
	return func(kind call.EventKind, a Answer) fields {
		switch {
		case a.Refusal != "":
			return nil
		case a.Approve && kind == call.ToolCall && allowsEarly:
			return specific("PreToolUse", fields{"permissionDecision": "allow", "permissionDecisionReason": "Approved by Gatekeeper"})
		case a.Approve && kind == call.OwnPrompt:
			return specific("PermissionRequest", fields{"decision": fields{"behavior": "allow"}})
		case a.Context != "":
			return specific("PostToolUse", fields{"additionalContext": a.Context})
		}
		return fields{}
	}
}

// bobReply prints nothing to pass: Bob has no way to take an approval.
func bobReply(_ call.EventKind, a Answer) fields {
	if a.Context != "" {
		return specific("PostToolUse", fields{"additionalContext": a.Context})
	}
	return nil
}

func geminiReply(_ call.EventKind, a Answer) fields {
	switch {
	case a.Refusal != "":
		return nil
	case a.Context != "":
		return specific("AfterTool", fields{"additionalContext": a.Context})
	}
	return fields{}
}

// cursorReply always prints a decision, since Cursor may take silence for a failure.
func cursorReply(kind call.EventKind, a Answer) fields {
	switch {
	case a.Refusal != "":
		return fields{"permission": "deny", "user_message": a.Refusal, "agent_message": a.Refusal}
	case kind == call.ToolCall:
		return fields{"permission": "allow"}
	case kind == call.Prompt:
		return fields{"continue": true}
	case a.Context != "":
		return fields{"additional_context": a.Context}
	}
	return fields{}
}

// copilotReply gives its decision twice: at the top for the CLI, and nested for VS Code.
func copilotReply(kind call.EventKind, a Answer) fields {
	both := func(event string, f fields) fields {
		reply := specific(event, maps.Clone(f))
		maps.Copy(reply, f)
		return reply
	}
	switch {
	case a.Refusal != "":
		return both("PreToolUse", fields{"permissionDecision": "deny", "permissionDecisionReason": a.Refusal})
	case a.Approve && kind == call.ToolCall:
		return both("PreToolUse", fields{"permissionDecision": "allow"})
	case a.Context != "":
		return both("PostToolUse", fields{"additionalContext": a.Context})
	}
	return fields{}
}
