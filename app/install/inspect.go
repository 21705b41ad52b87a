package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"gatekeeper/app/places"
)

// Registered returns the entry that gates the agent's tool calls, as its settings have it now.
func (a Agent) Registered(p places.Places) (Entry, bool) {
	saved, _ := read(a.targets(Setup{Places: p}, a.Dir(p))[0].path) // an unreadable file registers nothing
	root, err := parseJSON(bytes.TrimPrefix(saved, byteOrderMark))
	if err != nil {
		return Entry{}, false
	}
	for _, pointer := range []string{"/hooks/PreToolUse", "/hooks/preToolUse", "/hooks/BeforeTool", "/hooks/events/PreToolUse"} {
		list := root.Find(pointer)
		if list == nil {
			continue
		}
		for node := range list.All() {
			var entry Entry
			if isOurs(node) && json.Unmarshal(hujson.Value{Value: node.Value}.Pack(), &entry) == nil {
				return entry, true
			}
		}
	}
	return Entry{}, false
}

// Guarded lists the agents that have our hook.
func Guarded(p places.Places) []Agent {
	return slices.DeleteFunc(slices.Clone(Agents), func(a Agent) bool {
		_, registered := a.Registered(p)
		return !registered
	})
}

// Outdated lists the agent's files that `install` would change, whichever options it was first given.
func (a Agent) Outdated(p places.Places) ([]Change, error) {
	changes, err := a.PlanInstall(Setup{Places: p, StartOnDemand: true})
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	return a.PlanInstall(Setup{Places: p})
}

// offSwitch is a setting with which an agent never calls our hook.
type offSwitch struct {
	agent string
	// files are looked for in the agent's folder and in the project's folder of the same name. Those starting
	// with "/" are absolute, and those with "./" are in the project itself.
	files   string
	pattern *regexp.Regexp
}

var offSwitches = []offSwitch{
	{"claude", "settings.json settings.local.json /etc/claude-code/managed-settings.json", regexp.MustCompile(`"(?:disableAllHooks|allowManagedHooksOnly)"\s*:\s*true|"CLAUDE_CODE_(?:SIMPLE|SHELL_PREFIX)"`)},
	{"codex", "config.toml /etc/codex/requirements.toml", regexp.MustCompile(`(?m)^\s*(?:(?:features\.)?hooks\s*=\s*false|allow_managed_hooks_only\s*=\s*true|(?:features\.)?unified_exec_tty\s*=\s*true)`)},
	{"gemini", "settings.json /etc/gemini-cli/settings.json", regexp.MustCompile(`"hooksConfig"\s*:\s*\{[^}]*(?:"enabled"\s*:\s*false|"gatekeeper")`)},
	{"gemini", "extensions/extension-enablement.json", regexp.MustCompile(`"gatekeeper"\s*:\s*\{[^}]*"!`)},
	{"copilot", "config.json settings.json hooks/gatekeeper.json ./.github/copilot/settings.json ./.github/copilot/settings.local.json ./.claude/settings.json", regexp.MustCompile(`"disableAllHooks"\s*:\s*true`)},
	{"bob", "settings/settings.json", regexp.MustCompile(`"disableGlobalHooks"\s*:\s*true`)},
}

// OffSwitches describes each setting, the user's or the project's, that keeps the agent from calling the hook.
func (a Agent) OffSwitches(p places.Places, project string) []string {
	var found []string
	for _, s := range offSwitches {
		for name := range strings.FieldsSeq(s.files) {
			paths := []string{filepath.Join(a.Dir(p), name), filepath.Join(project, a.folder, name)}
			if name[0] == '/' {
				paths = []string{name}
			} else if name[0] == '.' {
				paths = []string{filepath.Join(project, name)}
			}
			for _, path := range slices.Compact(paths) {
				content, _ := os.ReadFile(path) // most do not exist
				if setting := s.pattern.Find(content); setting != nil && s.agent == a.Name {
					found = append(found, fmt.Sprintf("%s in %s", strings.Join(strings.Fields(string(setting)), " "), path))
				}
			}
		}
	}
	return found
}
