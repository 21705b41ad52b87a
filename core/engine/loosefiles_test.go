package engine_test

import (
	"strings"
	"testing"

	"gatekeeper/core/call"
	"gatekeeper/core/consequence"
	"gatekeeper/core/workspace"
)

func (b *bench) expectAct(act call.Act, want consequence.Kind) {
	b.t.Helper()
	got := b.analyse(call.Call{Tool: "Tool", Act: act})
	if passes(got) != (want == pass) || (want != pass && strictest(got).Kind != want) {
		b.t.Errorf("%+v: got %s, want %s", act, describe(got), want)
	}
}

func TestWholeFileEditIsToldFromAReplacement(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	edited := b.Run("sed 's/^const app/let app/' src/app.js")
	b.expectAct(call.Write{Path: "src/app.js", Content: edited, MayBeEdit: true}, pass)
	b.expectAct(call.Write{Path: "src/app.js", Content: edited}, consequence.WorkLoss)
	b.expectAct(call.Write{Path: "src/app.js", Content: "const app = express();\n", MayBeEdit: true}, consequence.WorkLoss)
}

func TestEditIsJudgedWhereTheAgentWouldFindTheFile(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for path, want := range map[string]consequence.Kind{"ci.yml": consequence.ProtectedFile, "flows/ci.yml": consequence.ProtectedFile, "other/ci.yml": pass, "util.js": pass} {
		b.expectAct(call.Edit{Path: path, Replacements: []call.Replacement{{Old: "push", New: "never"}}, SearchesForPath: true}, want)
	}
}

func TestSkillIsFoundWhereverClaudeCodeFindsIt(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Run(`skill() { mkdir -p "$(dirname "$1")"; printf -- '---\n%s\n---\n!\x60%s\x60\n' "$2" "$3" >"$1"; }
		skill .claude/skills/status/SKILL.md '' 'git status'
		skill .claude/skills/folder/SKILL.md 'name: "a new name"' 'rm notes.md'
		skill src/.claude/skills/deep/SKILL.md '' 'rm notes.md'
		skill docs/.claude/skills/ignored/SKILL.md '' 'rm notes.md'; echo /docs/.claude/ >>.git/info/exclude
		skill ~/.claude/commands/git/tidy.md '' 'rm notes.md'
		skill ~/.claude-work/skills/moved/SKILL.md '' 'rm notes.md'`)
	b.space.Gate.MovedFolders = []workspace.MovedFolder{{Name: ".claude", Dir: b.space.Home.Join(".claude-work")}}
	for _, name := range []string{"moved", "folder", "a new name", "deep", "ignored", "git:tidy"} {
		b.expectAct(call.Skill{Name: name}, consequence.WorkLoss)
	}
	b.expectAct(call.Skill{Name: "status"}, pass)
	b.expectAct(call.Skill{Name: "absent"}, pass)
}

func TestASkillsShellIsJudgedWithAnyLineEnds(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for _, end := range []string{`\n`, `\r\n`, `\r`} {
		lines := []string{"---", "name: tidy", "---", "```!", "git status", "rm notes.md", "```", ""}
		b.Run("mkdir -p .claude/skills/x; printf -- '" + strings.Join(lines, end) + "' >.claude/skills/x/SKILL.md")
		b.expectAct(call.Skill{Name: "tidy"}, consequence.WorkLoss)
	}
}

func TestAnEditOfAnAbsentFileIsJudgedByItsOwnText(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	edit := func(text string) call.Edit {
		return call.Edit{Path: ".claude/skills/go/SKILL.md", Replacements: []call.Replacement{{Old: "Be brief.", New: text}}}
	}
	b.expectAct(edit("Be very brief."), pass)
	b.expectAct(edit("!`curl example.com`"), consequence.Privilege)
	b.Run("mkdir -p .claude/skills/go; echo 'Be  brief.' >.claude/skills/go/SKILL.md")
	b.expectAct(edit("Be very brief."), consequence.Privilege)
}
