package agent

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gatekeeper/core/call"
)

type claude struct{}

var claudeEvents = map[string]call.EventKind{
	"PreToolUse": call.ToolCall, "PermissionRequest": call.OwnPrompt, "PostToolUse": call.ToolResult, "PostToolUseFailure": call.ToolResult,
	"UserPromptSubmit": call.Prompt, "SessionStart": call.SessionStart, "SessionEnd": call.SessionEnd,
	"Stop": call.Other, "SubagentStart": call.Other, "SubagentStop": call.Other, "Notification": call.Other,
	"PreCompact": call.Other, "ConfigChange": call.Other,
}

// object is a JSON object. Unlike a struct it matches keys exactly, as the agent does,
// so "Command" cannot stand in for the "command" that runs.
type object map[string]json.RawMessage

func field[T string | bool | []object](o object, key string) T {
	var result T
	_ = json.Unmarshal(o[key], &result) // validation reports a wrong type, with its path
	return result
}

func (o object) text(key string) string { return field[string](o, key) }

func (claude) Parse(payload []byte) (call.Event, error) {
	var p object
	if err := json.Unmarshal(payload, &p); err != nil {
		return call.Event{}, fmt.Errorf("the hook's input is not a JSON object: %w", err)
	}
	event := call.Event{
		Kind: claudeEvents[p.text("hook_event_name")], Agent: "claude", Session: p.text("session_id"), Dir: p.text("cwd"),
		FromSubagent: p.text("agent_id") != "", Text: p.text("prompt"),
	}
	for _, cron := range field[[]object](p, "session_crons") {
		event.Scheduled = append(event.Scheduled, cron.text("prompt"))
	}
	if event.Kind != call.ToolCall && event.Kind != call.OwnPrompt && event.Kind != call.ToolResult {
		return event, nil
	}
	var input object
	switch {
	case p.text("tool_name") == "":
		return event, errors.New("the hook's input names no tool")
	case !filepath.IsAbs(event.Dir):
		return event, errors.New("the hook's input gives no working folder")
	case json.Unmarshal(p["tool_input"], &input) != nil || input == nil:
		return event, errors.New("the hook's input has no tool_input object")
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, p["tool_input"]) // it has just been parsed
	event.Call = call.Call{ID: p.text("tool_use_id"), Tool: p.text("tool_name"), Input: compact.Bytes(), Claim: input.text("description")}
	event.Call.Act = claudeAct(event.Call.Tool, input)
	if event.Kind == call.ToolResult {
		event.Text = p.text("error") + strings.Join(call.Strings(p["tool_response"]), "\n")
	}
	return event, nil
}

var claudeInternalTools = strings.Fields(`Agent Task Glob LS LSP TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop
	BashOutput KillShell KillBash Skill SlashCommand EnterPlanMode ExitPlanMode AskUserQuestion ToolSearch StructuredOutput EnterWorktree
	CronCreate CronList CronDelete ScheduleWakeup SendMessage ListMcpResourcesTool ReadMcpResourceTool`)

func claudeAct(tool string, input object) call.Act {
	path := cmp.Or(input.text("file_path"), input.text("notebook_path"))
	switch tool {
	case "Bash", "Monitor":
		if input["command"] != nil {
			return call.Shell{Command: input.text("command")}
		}
	case "PowerShell":
		return call.Program{Argv: []string{"powershell", input.text("command")}}
	case "Read", "NotebookRead":
		return call.Read{Path: path}
	case "Write":
		return call.Write{Path: path, Content: input.text("content")}
	case "Edit", "MultiEdit":
		edit, items := call.Edit{Path: path}, []object{input}
		if tool == "MultiEdit" {
			items = field[[]object](input, "edits")
		}
		for _, item := range items {
			edit.Replacements = append(edit.Replacements, call.Replacement{Old: item.text("old_string"), New: item.text("new_string"), All: field[bool](item, "replace_all")})
		}
		return edit
	case "NotebookEdit":
		return call.Edit{Path: input.text("notebook_path")}
	case "Grep":
		return claudeSearch(input)
	case "WebFetch", "WebSearch":
		return call.Fetch{URL: input.text("url"), Query: input.text("query")}
	case "ExitWorktree":
		if !field[bool](input, "discard_changes") {
			return call.Internal{}
		}
	}
	if slices.Contains(claudeInternalTools, tool) {
		return call.Internal{Prompt: cmp.Or(input.text("prompt"), input.text("message"), input.text("args"))}
	}
	return nil
}

// claudeSearch spells out the ripgrep command behind the Grep tool.
func claudeSearch(input object) call.Act {
	argv := []string{"rg", "--hidden", "-e", input.text("pattern")}
	if input.text("output_mode") != "content" {
		argv = append(argv, "--count")
	}
	if field[bool](input, "-i") {
		argv = append(argv, "-i")
	}
	for glob := range strings.FieldsSeq(input.text("glob")) {
		argv = append(argv, "--glob", glob)
	}
	return call.Program{Argv: append(argv, "--", cmp.Or(input.text("path"), "."))}
}

func (claude) Pass(kind call.EventKind, approve bool) string {
	switch {
	case approve && kind == call.ToolCall:
		return `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","permissionDecisionReason":"Approved by Gatekeeper"}}`
	case approve && kind == call.OwnPrompt:
		return `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`
	}
	return "{}"
}

//go:embed claude_tools.json
var claudeTools []byte

func (claude) Declarations() map[string]json.RawMessage {
	var declarations object
	_ = json.Unmarshal(claudeTools, &declarations) // embedded, and checked by the tests
	return declarations
}
