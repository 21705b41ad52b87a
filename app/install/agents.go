package install

import (
	"encoding/json"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gatekeeper/assets"
)

// Agents lists every agent that can be guarded.
var Agents = []Agent{
	{Name: "claude", Title: "Claude Code", program: "claude", folder: ".claude", variable: "CLAUDE_CONFIG_DIR", targets: claudeTargets},
	{Name: "codex", Title: "Codex", program: "codex", folder: ".codex", variable: "CODEX_HOME", targets: codexTargets, trust: codexTrust},
	{Name: "gemini", Title: "Gemini CLI", program: "gemini", folder: ".gemini", variable: "GEMINI_CLI_HOME", targets: geminiTargets},
	{Name: "cursor", Title: "Cursor", program: "cursor-agent", folder: ".cursor", targets: cursorTargets},
	{Name: "copilot", Title: "GitHub Copilot", program: "copilot", folder: ".copilot", variable: "COPILOT_HOME", targets: copilotTargets},
	{Name: "bob", Title: "IBM Bob", program: "bob", folder: ".bob", targets: bobTargets},
	{Name: "zcode", Title: "ZCode", program: "zcode", folder: ".zcode", targets: zcodeTargets},
}

// The agents' timeouts, in seconds. A tool call's outlasts the form and the hook's own deadline.
const (
	callTimeout  = 660
	eventTimeout = 30
)

// Entry is a hook entry. Each agent reads some of the fields, and some refuse any other.
type Entry struct {
	Type       string            `json:"type,omitempty"`
	Name       string            `json:"name,omitempty"`
	Command    string            `json:"command,omitempty"`
	Args       []string          `json:"args,omitempty"`
	Bash       string            `json:"bash,omitempty"`
	PowerShell string            `json:"powershell,omitempty"`
	Timeout    int               `json:"timeout,omitempty"`
	TimeoutSec int               `json:"timeoutSec,omitempty"`
	TimeoutMs  int               `json:"timeoutMs,omitempty"`
	OnFailure  string            `json:"onFailure,omitempty"`
	OnError    string            `json:"onError,omitempty"`
	FailClosed bool              `json:"failClosed,omitempty"`
	Env        map[string]string `json:"env,omitempty"`
}

type group struct {
	Hooks []Entry `json:"hooks"`
}

// event is one hook event as it is registered.
type event struct {
	// gates is set for the event that comes before a tool runs.
	gates, startsSession bool
	timeout              int
}

// gatingEvents come before a tool runs. Cursor reads some files with no event but beforeReadFile.
var gatingEvents = []string{"PreToolUse", "preToolUse", "BeforeTool", "beforeReadFile"}

// register places an entry for each named event.
func register(under []string, names string, entry func(event) json.RawMessage) jsonEditor {
	var editor jsonEditor
	for name := range strings.FieldsSeq(names) {
		e := event{slices.Contains(gatingEvents, name), strings.EqualFold(name, "SessionStart"), eventTimeout}
		if e.gates {
			e.timeout = callTimeout
		}
		editor = append(editor, placement{slices.Concat(under, []string{name}), entry(e), true})
	}
	return editor
}

func (e event) ifGating(setting string) string {
	if e.gates {
		return setting
	}
	return ""
}

// fallback stands in for a fail-closed switch: a missing or killed hook denies a tool call, and nothing else.
func (e event) fallback() string {
	switch {
	case runtime.GOOS == "windows":
		return e.ifGating(" || exit 2")
	case e.gates:
		return " || { echo 'Gatekeeper did not approve this call.' >&2; exit 2; }"
	}
	return " || true"
}

var hooksKey = []string{"hooks"}

func grouped(entry Entry) json.RawMessage { return marshal(group{[]Entry{entry}}) }

// asOwnFile renders entries into a file of our own.
func asOwnFile(editor jsonEditor) ownFile {
	rendered, _ := editor.add(nil) // nothing can clash in an empty file
	return ownFile(rendered)
}

func claudeTargets(s Setup, dir string) []target {
	const events = "PreToolUse PermissionRequest PostToolUse PostToolUseFailure UserPromptSubmit SessionStart SessionEnd Stop"
	return []target{{filepath.Join(dir, "settings.json"), markedJSON{register(hooksKey, events, func(e event) json.RawMessage {
		return grouped(Entry{Type: "command", Command: s.Hook, Args: s.hookArgs("claude", e.startsSession), Timeout: e.timeout, OnFailure: e.ifGating("block")})
	})}}}
}

func codexTargets(s Setup, dir string) []target {
	return []target{{filepath.Join(dir, "hooks.json"), register(hooksKey, "PreToolUse PermissionRequest PostToolUse UserPromptSubmit SessionStart", func(e event) json.RawMessage {
		return grouped(Entry{Type: "command", Command: s.hookLine("codex", e.startsSession), Timeout: e.timeout, OnFailure: e.ifGating("block")})
	})}}
}

// geminiTargets makes an extension, since hooks in settings do not run in an untrusted folder.
func geminiTargets(s Setup, dir string) []target {
	extension := filepath.Join(dir, "extensions", "gatekeeper")
	hooks := register(hooksKey, "BeforeTool AfterTool BeforeAgent SessionStart SessionEnd", func(e event) json.RawMessage {
		// The variables keep Bash from loading start-up files, which a project can point at.
		return grouped(Entry{
			Type: "command", Name: "gatekeeper", Command: s.hookLine("gemini", e.startsSession) + e.fallback(),
			Timeout: e.timeout * 1000, Env: map[string]string{"SHLVL": "2", "BASH_ENV": ""},
		})
	})
	return []target{
		{filepath.Join(extension, "hooks", "hooks.json"), asOwnFile(hooks)},
		{filepath.Join(extension, "gemini-extension.json"), ownFile(`{"name": "gatekeeper", "version": "1.0.0"}` + "\n")},
	}
}

var versionOne = placement{path: []string{"version"}, value: marshal(1)}

func cursorTargets(s Setup, dir string) []target {
	hooks := register(hooksKey, "preToolUse beforeReadFile postToolUse postToolUseFailure beforeSubmitPrompt sessionStart sessionEnd", func(e event) json.RawMessage {
		return marshal(Entry{Command: s.hookLine("cursor", e.startsSession), Timeout: e.timeout, FailClosed: e.gates})
	})
	return []target{{filepath.Join(dir, "hooks.json"), append(jsonEditor{versionOne}, hooks...)}}
}

func copilotTargets(s Setup, dir string) []target {
	hooks := register(hooksKey, "preToolUse postToolUse userPromptSubmitted sessionStart sessionEnd", func(e event) json.RawMessage {
		var powerShell strings.Builder
		powerShell.WriteString("&")
		for _, word := range append([]string{s.Hook}, s.hookArgs("copilot", e.startsSession)...) {
			powerShell.WriteString(" '" + strings.ReplaceAll(word, "'", "''") + "'")
		}
		// VS Code reads this file too: it has the other timeout key, and runs a tool whose hook merely fails.
		return marshal(Entry{
			Type: "command", Bash: s.hookLine("copilot", e.startsSession) + e.fallback(), PowerShell: powerShell.String() + e.ifGating("; if (-not $?) { exit 2 }"),
			Timeout: e.timeout, TimeoutSec: e.timeout,
		})
	})
	return []target{{filepath.Join(dir, "hooks", "gatekeeper.json"), asOwnFile(append(jsonEditor{versionOne}, hooks...))}}
}

func bobTargets(s Setup, dir string) []target {
	hooks := register(hooksKey, "PreToolUse PostToolUse UserPromptSubmit SessionStart", func(e event) json.RawMessage {
		return grouped(Entry{Type: "command", Command: s.hookLine("bob", e.startsSession) + e.fallback(), Timeout: e.timeout})
	})
	server := Entry{Command: s.Program, Args: []string{"mcp", "--socket", s.Socket()}, Timeout: 2 * callTimeout * 1000}
	targets := []target{
		{filepath.Join(dir, "settings", "settings.json"), hooks},
		{filepath.Join(dir, "settings", "mcp.json"), jsonEditor{{path: []string{"mcpServers", "gatekeeper"}, value: marshal(server)}}},
		{filepath.Join(dir, "rules", "gatekeeper.md"), ownFile(assets.BobRules)},
	}
	if s.GatedMode {
		targets = append(targets, target{filepath.Join(dir, "settings", "custom_modes.yaml"), modeEditor{}})
	}
	return targets
}

func zcodeTargets(s Setup, dir string) []target {
	const events = "PreToolUse PermissionRequest PostToolUse PostToolUseFailure UserPromptSubmit SessionStart"
	hooks := register([]string{"hooks", "events"}, events, func(e event) json.RawMessage {
		return grouped(Entry{Type: "process", Command: s.Hook, Args: s.hookArgs("zcode", e.startsSession), TimeoutMs: e.timeout * 1000, OnError: e.ifGating("deny")})
	})
	return []target{{filepath.Join(dir, "cli", "config.json"), append(jsonEditor{{path: []string{"hooks", "enabled"}, value: marshal(true)}}, hooks...)}}
}
