package gate_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gatekeeper/app/gate/forms"
	"gatekeeper/app/gate/held"
	"gatekeeper/app/system/notice"
	"gatekeeper/core/hold"
	"gatekeeper/core/text"
	"gatekeeper/core/verdict/grant"
	"gatekeeper/core/workspace/fixture"
)

var bothLayers = hold.Receipt{Landlock: 6, Supervisor: true}

// newHeldScene is a scene in which the test plays the wrapper too. app/e2e has the real one.
func newHeldScene(t *testing.T, settings ...string) *scene {
	t.Helper()
	s := newScene(t, append([]string{"hold = true"}, settings...)...)
	s.gate.Probe = func() (hold.Receipt, error) { return bothLayers, nil }
	return s
}

func serve[Reply hold.Message](s *scene, request hold.Message) Reply {
	s.t.Helper()
	reply, err := s.gate.ServeHold(s.t.Context(), testsWrapper, request)
	s.must(err)
	return reply.Message.(Reply)
}

func (s *scene) claim(session, command string) *hold.Plan {
	s.t.Helper()
	script := "source snapshot && :\n eval " + text.SingleQuote(command) + " < /dev/null && pwd -P >| /tmp/cwd"
	return serve[*hold.Plan](s, &hold.Claim{Session: session, Script: script})
}

// starts takes a command as far as its receipt.
func (s *scene) starts(session, command string, layers hold.Receipt) *hold.Plan {
	s.t.Helper()
	s.passes(session, command)
	plan := s.claim(session, command)
	layers.Call = plan.Call
	serve[*hold.Noted](s, &layers)
	return plan
}

// ends sends a command's result, and returns what the agent is told.
func (s *scene) ends(command, output string) string {
	const session = "a"
	event := s.toolEvent(session, "PostToolUse", command)
	event["tool_response"] = output
	return s.send(s.Event(session, "", event)).Output
}

func (s *scene) proves() {
	s.t.Helper()
	s.starts("a", "ls", bothLayers)
	s.ends("ls", "")
}

func TestAPlanIsClaimedOnceByItsExactText(t *testing.T) {
	t.Parallel()
	s := newHeldScene(t)
	const push = "git fetch # it's\ngit status"
	isHidden := func(plan *hold.Plan) bool { return slices.Contains(plan.Hide, s.Dir+"/.ssh") }
	s.passes("a", push, "npm test")
	if other := s.claim("a", "git fetch"); other.Unheld || !isHidden(other) || other.Network != hold.OwnServers {
		t.Errorf("another text got %+v", other)
	}
	if own := s.claim("a", push); own.Unheld || isHidden(own) {
		t.Errorf("its own text got %+v", own)
	}
	if again := s.claim("a", push); again.Unheld || !isHidden(again) {
		t.Errorf("a second claim got %+v", again)
	}
	s.endTurn("a", "Done.")
	if typed := s.claim("a", "vim"); !typed.Unheld {
		t.Errorf("the developer's own command got %+v", typed)
	}
	if late := s.claim("a", "npm test"); late.Unheld {
		t.Error("a call that starts after its turn is not held")
	}
}

func TestARewrittenCallIsStillTheSameCall(t *testing.T) {
	t.Parallel()
	s := newHeldScene(t, "[[rule]]", `command = "make clean"`, `action = "deny"`)
	codex := func(event, mode, command string) (passes bool, rewritten, told string) {
		fields := fixture.Fields{"turn_id": "1", "permission_mode": mode, "tool_name": "Bash", "tool_input": fixture.Fields{"command": command},
			"tool_response": "touch: cannot touch '" + s.Dir + "/.bashrc': Permission denied"}
		reply := s.gate.Handle(t.Context(), s.caller, "codex", s.Event("a", event, fields))
		var said struct {
			HookSpecificOutput struct {
				UpdatedInput      struct{ Command string }
				AdditionalContext string
			}
		}
		_ = json.Unmarshal([]byte(reply.Output), &said) // a refusal prints nothing
		return reply.Passes, said.HookSpecificOutput.UpdatedInput.Command, said.HookSpecificOutput.AdditionalContext
	}
	const bypass = "bypassPermissions"
	_, rewritten, _ := codex("PreToolUse", bypass, "npm test")
	line, rest, _ := strings.Cut(rewritten, "\n")
	if rest != "npm test" {
		t.Fatalf("it became %q", rewritten)
	}
	claim := &hold.Claim{Token: regexp.MustCompile(`[A-Z2-7]{26}`).FindString(line)}
	receipt := bothLayers
	receipt.Call = serve[*hold.Plan](s, claim).Call
	serve[*hold.Noted](s, &receipt)
	if _, err := s.gate.ServeHold(t.Context(), testsWrapper, claim); err == nil {
		t.Error("a token was taken twice")
	}
	_, _, told := codex("PostToolUse", bypass, rewritten)
	s.mentions(told, "# gatekeeper: write ~/.bashrc")

	if _, again, _ := codex("PreToolUse", bypass, rewritten); strings.Count(again, " --hold ") != 1 || again == rewritten {
		t.Errorf("a line that the model sent back became %q", again)
	}
	for _, command := range []string{line + "\nmake clean", line + "; rm notes.md\nls"} {
		if passes, _, _ := codex("PreToolUse", bypass, command); passes {
			t.Errorf("%q passed", command)
		}
	}
	const patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: new.txt\n+one\n*** End Patch\nEOF"
	for _, c := range []struct {
		mode, command string
		isRewritten   bool
	}{{"default", "npm test", false}, {bypass, patch, false}, {bypass, patch + "\nnpm test", true}} {
		if passes, rewritten, _ := codex("PreToolUse", c.mode, c.command); !passes || (rewritten != "") != c.isRewritten {
			t.Errorf("in %s, %q became %q", c.mode, c.command, rewritten)
		}
	}
}

const unknownProgram = "frobnicate --fast src/util.js"

func TestAnUnknownProgramPassesOnlyWhereTheHoldIsProven(t *testing.T) {
	t.Parallel()
	s := newHeldScene(t)
	s.asks("a", unknownProgram)
	s.proves()
	if plan := s.starts("a", unknownProgram, bothLayers); plan.Network != hold.OwnServers || len(plan.Drop) == 0 {
		t.Errorf("it got %+v", plan)
	}
	if entry := s.lastEntry(); entry.By != "hold" || entry.Checkpoint == "" || entry.Hold != "held by Landlock 6 and the supervisor" {
		t.Errorf("the log has %+v", entry)
	}
	s.passes("a", "frobnicate get /api/users | head", "frobnicate -o out.txt /tmp/unused-input")
	s.asks("a", "frobnicate .env", "frobnicate notes.md", "frobnicate .", "frobnicate --in=drafts", "frobnicate ~/Documents", "frobnicate docs-link",
		"frobnicate -I/etc", "frobnicate $WHERE", "cd ~/other-repo && frobnicate", "frobnicate; git fetch", "frobnicate; sudo ls", "git frobnicate",
		"ssh example.com frobnicate")
	s.asks("b", unknownProgram)

	s.starts("c", "ls", hold.Receipt{Landlock: 6, Gaps: []hold.Gap{{Kind: hold.NoSupervisor}}})
	s.asks("c", unknownProgram)

	for _, settings := range []string{`mode = "strict"`, "[undo]\nenabled = false", "[undo]\nmax_file_mib = 1"} {
		s := newHeldScene(t, settings)
		s.Run("head -c 2000000 /dev/urandom >large.bin")
		s.proves()
		s.asks("a", unknownProgram)
	}
}

func TestAResultWithoutAReceiptEndsTheTrustAndRaisesAnAlert(t *testing.T) {
	t.Parallel()
	s := newHeldScene(t)
	s.proves()
	t.Log("a call in the background may start after its result")
	s.passes("a", "npm test")
	s.ends("npm test", "")
	s.asks("a", unknownProgram)
	serve[*hold.Noted](s, &hold.Receipt{Call: s.claim("a", "npm test").Call, Landlock: 6, Supervisor: true})
	s.advance(held.Grace)
	s.gate.KeepHouse()
	s.passes("a", unknownProgram)
	if s.notified(notice.Trouble, "outside the kernel's hold") {
		t.Error("an alert came with no cause")
	}

	s.ends(unknownProgram, "")
	s.advance(held.Grace)
	s.gate.KeepHouse()
	s.proves()
	s.asks("a", unknownProgram)
	if !s.notified(notice.Trouble, "outside the kernel's hold") || len(s.gate.HoldState().Sessions) != 1 {
		t.Error("no alert came")
	}
}

func TestAConnectionIsTheDevelopersToAllow(t *testing.T) {
	t.Parallel()
	s := newHeldScene(t, "[tiers]", `medium = "allow"`, "[[rule]]", `command = "npm *"`, `action = "allow"`)
	const database = "192.0.2.1:5432"
	connects := func(session, command, place string) bool {
		return serve[*hold.Answer](s, &hold.Question{Call: s.starts(session, command, bothLayers).Call, Place: place}).Allow
	}
	answered := func(session string, choice grant.Choice) bool {
		defer s.gate.Forms.Attend(forms.Everything)()
		plan, allowed := s.starts(session, "npm test", bothLayers), make(chan bool, 1)
		go func() { allowed <- serve[*hold.Answer](s, &hold.Question{Call: plan.Call, Place: database}).Allow }()
		form := (&waitingCall{scene: s}).nextForm(nil)
		s.mentions(form.Findings()[0], "test wants to connect to "+database)
		s.must(s.gate.Forms.Answer(form.ID, forms.Answer{Choice: choice, Place: forms.Window}))
		return <-allowed
	}
	s.say("a", "Run npm test")
	if connects("a", "npm test", database) {
		t.Fatal("it connected with nobody to ask")
	}
	s.mentions(s.ends("npm test", ""), "refused a connection to "+database, "gatekeeper approve --last")
	s.approve("")
	steps := []struct {
		what      string
		got, want bool
	}{
		{"another place after approve", connects("a", "npm test", "192.0.2.2:5432"), false},
		{"after approve", connects("a", "npm test", database), true},
		{"once", answered("a", grant.ApproveOnce), true},
		{"after once", connects("a", "npm test", database), false},
		{"rejected", answered("r", grant.RejectOnce), false},
		{"this session", answered("a", grant.ApproveRest), true},
		{"later in the session", connects("a", "npm test | tail", database), true},
		{"another session", connects("b", "npm test", database), false},
		{"always", answered("b", grant.ApproveAlways), true},
		{"any session", connects("c", "npm test", database), true},
		{"another port", connects("c", "npm test", "192.0.2.1:22"), false},
		{"another command", connects("c", "npm run build", database), false},
		{"an unknown call", serve[*hold.Answer](s, &hold.Question{Call: "none", Place: database}).Allow, false},
	}
	for _, step := range steps {
		if step.got != step.want {
			t.Errorf("%s: allowed is %t", step.what, step.got)
		}
	}
}

func TestARefusedPathCanBeAskedForOnceOrAlways(t *testing.T) {
	t.Parallel()
	s := newHeldScene(t)
	opens := func(plan *hold.Plan) bool { return slices.Contains(plan.Folders, s.Dir+"/.cache/tool") }
	s.starts("a", "npm test", bothLayers)
	told := s.ends("npm test", "Error: EACCES: permission denied, mkdir '"+s.Dir+"/.cache/tool'")
	s.mentions(told, "kept this one from writing ~/.cache/tool", "chown", "# gatekeeper: write ~/.cache/tool/")

	s.starts("a", "lsof -ti:3000; npm test", bothLayers)
	s.mentions(s.ends("lsof -ti:3000; npm test", ""), "lsof may find or do nothing")

	const asking = "# gatekeeper: write ~/.cache/tool/\nnpm test"
	s.say("a", "Run npm test")
	s.asks("a", asking, "# gatekeeper: read ~/.aws/credentials\nnpm test", "# gatekeeper: unheld\nnpm test")
	for _, path := range []string{"~/", "~/.config", "~/.claude/settings.json", "~/.local/state/gatekeeper/grants.json"} {
		s.denies("a", "# gatekeeper: write "+path+"\nnpm test", "never")
	}
	s.open("a", asking).choose(grant.ApproveOnce)
	if !opens(s.claim("a", asking)) || opens(s.starts("a", "npm test", bothLayers)) {
		t.Error("once is not once")
	}
	s.open("a", asking).choose(grant.ApproveAlways)
	if !opens(s.starts("b", "npm test", bothLayers)) || opens(s.starts("b", "npm run build", bothLayers)) {
		t.Error("always is not for this command")
	}
}

func TestAChangeThatAnotherCallCoveredStays(t *testing.T) {
	t.Parallel()
	s := newHeldScene(t)
	changed := &hold.Changed{Paths: []string{s.Project + "/.gate/policy.toml"}}
	s.write(changed.Paths[0], "# policy")
	changed.Call = s.starts("a", "npm test", bothLayers).Call
	for _, changed.Late = range []bool{false, true} {
		if stay := serve[*hold.Covered](s, changed).Paths; len(stay) > 0 {
			t.Errorf("%q stays with nobody to ask", stay)
		}
	}
	s.open("a", "Edit .gate/policy.toml").choose(grant.ApproveOnce)
	if len(serve[*hold.Covered](s, changed).Paths) != 1 {
		t.Error("an approved edit is put back")
	}
}

func TestTheDeveloperCanTurnTheHoldOff(t *testing.T) {
	t.Parallel()
	s := newHeldScene(t)
	s.proves()
	s.mentions(s.send(s.Event("a", "SessionStart", nil)).Setup, "CLAUDE_ENV_FILE\n", " --hold ")
	s.mentions(strings.Join(s.gate.Explain(t.Context(), s.Project, "npm test").Plan, "\n"), "may write: ~/project", "may not read: ", "~/.ssh")

	s = newScene(t, "hold = false")
	s.passes("a", "npm test")
	s.mentions(s.lastEntry().Hold+s.gate.HoldState().Machine, "not held: hold = false")
	if s.send(s.Event("a", "SessionStart", nil)).Setup != "" || !s.claim("a", "npm test").Unheld {
		t.Error("a call is held")
	}
}

var testsWrapper = os.Getpid()

func TestAPlanIsForTheMachineAsItIsAtTheClaim(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		meanwhile func(s *scene)
		store     string
	}{
		"a long wait":      {func(s *scene) { s.advance(time.Minute) }, ".config/gh/hosts.yml"},
		"another call":     {func(s *scene) { s.ends("gh auth login", "") }, ".config/gh/hosts.yml"},
		"a changed folder": {func(*scene) {}, ".netrc"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newHeldScene(t)
			s.Run("mkdir -p ~/.config")
			s.starts("a", "ls", bothLayers)
			s.passes("a", "npm test")
			s.Run("sleep 0.1; mkdir -p $(dirname ~/" + c.store + "); echo token > ~/" + c.store)
			c.meanwhile(s)
			if plan := s.claim("a", "npm test"); !hold.Within(s.Dir+"/"+c.store, plan.Hide...) {
				t.Errorf("it hides only %q", plan.Hide)
			}
		})
	}
}
