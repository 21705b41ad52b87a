package engine

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"gatekeeper/core/call"
	"gatekeeper/core/consequence"
	"gatekeeper/core/disk"
	"gatekeeper/core/shell"
	"gatekeeper/core/trace"
	"gatekeeper/core/workspace"
)

var (
	embeddedShell = regexp.MustCompile("(?s)```!\\s*\\n(.*?)```|!`([^`]+)`")
	positional    = regexp.MustCompile(`\$(?:ARGUMENTS\[\d+\]|\d)`)
)

// followSkill judges the shell in a skill's file, which Claude Code runs with no tool call of its own.
func followSkill(p *trace.Process, reader shell.Reader, skill call.Skill) {
	p.Does(consequence.Read)
	name := pattern.QuoteMeta(strings.TrimPrefix(skill.Name[strings.LastIndex(skill.Name, ":")+1:], "/"), 0)
	for _, root := range []string{p.Dir, p.Space.Project, p.Space.Home} {
		for _, place := range []string{"skills/" + name + "/SKILL.md", "commands/**/" + name + ".md", "plugins/cache/*/*/*/skills/" + name + "/SKILL.md", "plugins/cache/*/*/*/commands/" + name + ".md"} {
			files, _ := p.Disk.Glob(root, ".claude/"+place, disk.GlobOptions{Recursive: true}, workspace.MaxWalk) // what was found is still judged
			for _, file := range files {
				for _, match := range embeddedShell.FindAllStringSubmatch(p.Content(root+"/"+file).String(), -1) {
					// Arguments are pasted in as text, so they can add commands of their own.
					script := positional.ReplaceAllLiteralString(match[1]+match[2], skill.Args)
					reader.Script(p, strings.ReplaceAll(script, "$ARGUMENTS", skill.Args), []string{"bash"})
				}
			}
		}
	}
}
