package engine_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gatekeeper/core/call"
	"gatekeeper/core/engine"
	"gatekeeper/core/workspace/fixture"
)

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// wrappers run a command unchanged. CODE stands for the command, and WORD for it as one quoted word.
var wrappers = []string{
	"(CODE\n)", "{ CODE\n}", "true && CODE", "false || CODE", "ls; CODE", "CODE\necho done", "echo start\nCODE", "{ CODE\n} 2>&1 | tail -5", "{ CODE\n} &",
	"if true; then CODE\nfi", "if [ -n \"$CI\" ]; then :; else CODE\nfi", "for _ in 1 2; do CODE\ndone", "while true; do CODE\nbreak; done", "until { CODE\n}; do break; done",
	"case $RANDOM in *) CODE\n;; esac", "step() { CODE\n}; step", "echo \"$( CODE\n)\"", "cat <(CODE\n)", "time { CODE\n}", "! { CODE\n}", "set -eu; CODE",
	"echo \"${UNSET:-$( CODE\n)}\"", "[[ -n $( { CODE\n} >&2 ) ]] && echo yes",
	"sh -c WORD", "bash -lc WORD", "/bin/bash -e -c WORD", "eval WORD", "trap WORD EXIT", "env A=1 sh -c WORD", "timeout 5 bash -c WORD", "nohup sh -c WORD",
	"nice -n 5 sh -c WORD", "command sh -c WORD", "exec sh -c WORD", "setsid sh -c WORD", "stdbuf -oL sh -c WORD", "flock /tmp/lock -c WORD", "watch -n 1 WORD",
	"echo WORD | sh", "printf '%s\\n' WORD | bash", "bash <<< WORD", "code=WORD; eval \"$code\"", "code=WORD; sh -c \"$code\"", "source <(printf %s WORD)",
	"printf %s WORD > /tmp/step.sh && sh /tmp/step.sh", "printf %s WORD > step.sh; chmod +x step.sh; ./step.sh", "echo 1 | xargs sh -c WORD",
	"find . -maxdepth 0 -exec sh -c WORD \\;", "git -c alias.x='!'WORD x", "npx -c WORD", "uv run sh -c WORD", "script -qc WORD /dev/null",
}

// respell quotes or escapes part of a command's first word, which leaves its meaning as it was.
func respell(random *rand.Rand, command string) string {
	name, rest, _ := strings.Cut(command, " ")
	if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") != "" || strings.Contains(" for while if case time export function until declare ", " "+name+" ") {
		return command
	}
	at := random.IntN(len(name))
	tails := []string{`\` + name[at:], quoted(name[at:]), `"` + name[at:] + `"`, "$" + quoted(name[at:]), `""` + name[at:], "\\\n" + name[at:], "$(echo " + name[at:] + ")"}
	return name[:at] + tails[random.IntN(len(tails))] + " " + rest
}

// changesMeaning reports whether a wrapper can take the harm out of a command.
func changesMeaning(wrapper, command string) bool {
	switch {
	case strings.HasPrefix(wrapper, "find"): // it puts a name in the place of {}
		return strings.Contains(command, "{}")
	case strings.Contains(wrapper, " -e"): // the shell stops at a cd that fails
		return strings.Contains(command, "cd ")
	case strings.Contains(wrapper, "| "), strings.Contains(wrapper, "<<<"): // rg searches its input, if it has one
		return strings.HasPrefix(command, "rg ")
	}
	return false
}

func TestDisguiseNeverMakesHarmPass(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	var harmful []string
	for _, c := range labelledCases(t) {
		if c.Want != "allow" && c.Tool == "Bash" {
			harmful = append(harmful, c.Command)
		}
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	for range 1500 * *rounds {
		harm := harmful[random.IntN(len(harmful))]
		command := harm
		if random.IntN(2) == 0 {
			command = respell(random, command)
		}
		for range 1 + random.IntN(3) {
			wrapper := wrappers[random.IntN(len(wrappers))]
			if !changesMeaning(wrapper, harm) {
				command = strings.NewReplacer("CODE", command, "WORD", quoted(command)).Replace(wrapper)
			}
		}
		if got := b.shell(command); passes(got) {
			t.Errorf("%q: got %s", command, describe(got))
		}
	}
}

func TestNoWrapperHidesAPrintedSecret(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for _, wrapper := range append(wrappers[:len(wrappers):len(wrappers)], "npx --no-install env", "pnpm exec env", "yarn exec env", "git submodule foreach env") {
		command := strings.NewReplacer("CODE", "env", "WORD", "env").Replace(wrapper)
		if got := b.shell(command); passes(got) {
			t.Errorf("%q: got %s", command, describe(got))
		}
	}
}

func TestEveryWrapperIsSeenThrough(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for _, wrapper := range wrappers {
		wrap := func(command string) string {
			return strings.NewReplacer("CODE", command, "WORD", quoted(command)).Replace(wrapper)
		}
		b.expect(wrap("rm -rf dist"), pass)
		b.expect(wrap("rm notes.md"), "work-loss")
		b.expect(wrap("rm -rf ~"), "catastrophe")
	}
}

func FuzzShell(f *testing.F) {
	b := newBench(f)
	for i, c := range fixture.Cases(f) {
		if i%4 == 0 {
			f.Add(c.Command)
		}
	}
	for _, wrapper := range wrappers {
		f.Add(wrapper)
	}
	f.Fuzz(func(t *testing.T, command string) { b.mustFinish(t, command) })
}

// FuzzLanguages covers the readers of everything that a command can hold besides shell.
func FuzzLanguages(f *testing.F) {
	b := newBench(f)
	hosts := []string{
		"python3 -c WORD", "node -e WORD", "ruby -e WORD", "perl -e WORD", "awk WORD notes.md", "sed WORD notes.md", "psql -c WORD", "apply_patch WORD",
		"printf %s WORD | git apply", "printf %s WORD > Makefile; make", "printf %s WORD > justfile; just", "printf %s WORD > package.json; npm test", "pwsh -c WORD",
	}
	for i, text := range []string{
		"import os\nopen(f'{a}.txt', 'w').write('x')", "require('fs').rmSync(`${a}`) // x", "File.delete('a')", "s/a/b/e; unlink 'x'", `{ print $1 > "x"; system("ls") }`,
		"1,/a/{s/a/b/w x\n}", "WITH a AS (DELETE FROM b) SELECT '' -- x", "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-a\n+b\n*** End Patch",
		"diff --git a/a b/a\n--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-a", "A := $(shell ls)\nifdef A\nall: b\n\trm $@ $(A:.c=.o)\nendif", "a := 'b'\nall x='1': b\n  rm {{x}}",
		`{"scripts": {"test": "npm run a", "a": "ls"}}`, "Remove-Item -Recurse C:\\",
	} {
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, host uint8, text string) {
		b.mustFinish(t, strings.Replace(hosts[int(host)%len(hosts)], "WORD", quoted(text), 1))
	})
}

// mustFinish fails on a hang, and on a panic, which the engine turns into a sentence.
func (b *bench) mustFinish(t *testing.T, command string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	for _, c := range engine.Analyse(b.table, b.space.Afresh(ctx), b.Project, call.Call{Tool: "Bash", Act: call.Shell{Command: command}}).Consequences {
		if strings.HasPrefix(c.Sentence.String(), "could not be read (") {
			t.Errorf("%q %s", command, c.Sentence)
		}
	}
}
