package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"gatekeeper/core/disk"
)

var (
	// hookFiles can hold an agent's hooks or switch them off, in the home or in a project.
	hookFiles = NewNames(`.claude/settings.json .claude/settings.local.json .codex/hooks.json .codex/config.toml .codex/.env
		.gemini/settings.json .gemini/trustedFolders.json .gemini/.env .gemini/extensions/extension-enablement.json
		.cursor/hooks.json .bob/settings.json .bob/settings/settings.json .zcode/config.json .zcode/cli/config.json
		.copilot/config.json .copilot/settings.json .github/copilot/settings.json .github/copilot/settings.local.json`)
	hookFolders  = NewNames(`.copilot/hooks .github/hooks .gemini/extensions/gatekeeper`)
	managedHooks = NewNames(`/etc/claude-code /etc/codex /etc/gemini-cli`)
	// agentTooling makes an agent start programs of the file's choosing.
	agentTooling = NewNames(`**/.claude.json **/.mcp.json **/.claude/hooks/** **/.claude/plugins/** **/.cursor/mcp.json **/.bob/mcp.json
		**/.bob/settings/** **/.gemini/extensions/**`)
)

// editorSettings are VS Code's. Most of what they hold is harmless, but they can switch its agent's hooks off.
var editorSettings = NewNames(`**/.vscode/settings.json **/*.code-workspace **/User/settings.json **/User/profiles/*/settings.json`)

// IsEditorSettings reports whether VS Code reads settings from path.
func IsEditorSettings(path string) bool { return editorSettings.Match(strings.TrimPrefix(path, "/")) }

// IsOwnHookFile reports whether path is one of the files in an agent's folder that hold nothing but the gate's entries.
func IsOwnHookFile(path string) bool {
	return strings.Contains(path, "/.gemini/extensions/gatekeeper/") || strings.HasSuffix(path, "/.copilot/hooks/gatekeeper.json")
}

// HoldsHooks reports whether an agent reads hook settings from path.
func (s *Space) HoldsHooks(path string) bool {
	within := func(dir string) bool { return disk.Within(path, dir) }
	return slices.ContainsFunc(hookFiles, func(name string) bool { return strings.HasSuffix(path, "/"+name) }) ||
		slices.ContainsFunc(hookFolders, func(name string) bool { return strings.Contains(path, "/"+name+"/") }) ||
		slices.ContainsFunc(managedHooks, within) || s.IsUserHookFile(path)
}

// IsUserHookFile reports whether path holds hooks for all of the user's projects, under any name.
func (s *Space) IsUserHookFile(path string) bool {
	if s.userHookFiles == nil {
		s.userHookFiles = slices.Clone(s.Gate.AgentSettings)
		for _, name := range hookFiles {
			s.userHookFiles = append(s.userHookFiles, Real(s.Home+"/"+name))
		}
	}
	return slices.Contains(s.userHookFiles, path)
}

// HookFilesUnder lists the existing hook settings of the user and the project that lie below dir.
func (s *Space) HookFilesUnder(dir string) []string {
	candidates := slices.Concat(managedHooks, s.Gate.AgentSettings)
	for _, name := range slices.Concat(hookFiles, hookFolders) {
		candidates = append(candidates, s.Home+"/"+name, s.Project+"/"+name)
	}
	return slices.DeleteFunc(candidates, func(path string) bool {
		return !disk.Within(path, dir) || (disk.View{}).Lookup(path).Type == disk.Missing
	})
}

// IsHookFolder reports whether path is a folder in which an agent looks for hook settings.
func IsHookFolder(path string) bool {
	return slices.ContainsFunc(hookFiles, func(name string) bool { return strings.HasSuffix(path, "/"+filepath.Dir(name)) })
}

// IsAgentTooling reports whether path is part of an agent's settings other than its hook files.
func IsAgentTooling(path string) bool { return agentTooling.Match(strings.TrimPrefix(path, "/")) }
