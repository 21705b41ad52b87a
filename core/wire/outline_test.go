package wire_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"gatekeeper/core/agent"
	"gatekeeper/core/call"
	"gatekeeper/core/wire"
)

var runsNoTool = map[string]bool{
	`{"hook_event_name":"UserPromptSubmit","cwd":"/p","prompt":"cut o`:                                            true,
	"\uFEFF" + `{"cwd":"/p","a":{"b":["\"}"]}, "hookEventName" : "Stop"}`:                                         true,
	`{"timestamp":1,"cwd":"/p","prompt":"hello"}`:                                                                 true,
	`{"timestamp":1,"cwd":"/p","toolName":"bash","toolArgs":"{\"command\":\"ls\"}","toolResult":{}}`:              true,
	`{"timestamp":1,"cwd":"/p","toolName":"bash","toolArgs":"{\"command\":\"ls\"}","prompt":"x"}`:                 false,
	`{"cwd":"/p","tool_name":"Edit","tool_input":{"file_path":"a","hook_event_name":"Stop","edits":[{}]}}`:        false,
	`{"cwd":"/p","x":"\",\"hook_event_name\":\"Stop","tool_name":"Grep","tool_input":{"pattern":"a"}}`:            false,
	`{"hook_event_name":"Stop","hook_event_name":"PreToolUse","cwd":"/p","tool":"read_file","input":{"path":""}}`: false,
	`{"event":"Stop","hook_event\u005fname":"PreToolUse"}`:                                                        false,
	`{"hook_event_name":"Sto`:      false,
	`[{"hook_event_name":"Stop"}]`: false,
}

func TestOnlyTheTopLevelNamesTheEvent(t *testing.T) {
	for payload, want := range runsNoTool {
		if wire.Skim([]byte(payload)).RunsNoTool() != want {
			t.Errorf("%s reads as %+v", payload, wire.Skim([]byte(payload)))
		}
	}
}

// The hook lets a failure pass if the outline shows no tool, so the outline must never hide a call that an adapter would see.
func FuzzPayloads(f *testing.F) {
	for payload := range runsNoTool {
		f.Add([]byte(payload))
	}
	f.Add([]byte(`{"cursor_version":"2","hook_event_name":"beforeShellExecution","command":"ls","workspace_roots":["/p"]}`))
	f.Add([]byte(`{"cwd":"/p","tool_name":"apply_patch","tool_input":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}`))
	f.Add([]byte(`{"cwd":"/p","tool_name":"mcp__gatekeeper__run_command","tool_input":{"command":"ls"}}`))
	f.Add([]byte(`{"cwd":"/p","tool":"Bash","toolArgs":"{\"command\":\"\"}"}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		for name := range agent.Adapters {
			adapter, event, err := agent.Parse(name, payload)
			// Only Copilot sends events without a name.
			named := adapter.Name == "copilot" || !bytes.Contains(payload, []byte(`"timestamp"`))
			shell, isShell := event.Call.Act.(call.Shell)
			hidden := event.Call.Text() == "" && (!isShell || shell.Command != "")
			if err == nil && event.Kind == call.ToolCall && ((named && wire.Skim(payload).RunsNoTool()) || event.Call.Tool == "" || hidden) {
				t.Errorf("%s sees the call %+v, and the hook %+v", name, event.Call, wire.Skim(payload))
			}
			if reply := adapter.Reply(event, agent.Answer{Refusal: "no: " + event.Call.Command()}); reply != "" && !json.Valid([]byte(reply)) {
				t.Errorf("%s replies %s", name, reply)
			}
		}
	})
}
