package e2e

import "testing"

func TestACommandSaysWhatItLeftUndone(t *testing.T) {
	r := newDeveloperRig(t)
	contains(t, r.cli("uninstall", "codex"), "Codex was not guarded")
	contains(t, r.cli("uninstall", "--purge", "--dry-run"), "checkpoints and keyring items would be deleted")
	contains(t, r.cli("revoke", "--all"), "no grants")
	contains(t, r.typed("intent", "Do whatever you need"), "only the actions and commands that it names")
	for advice, args := range map[string][]string{
		"one quoted argument":         {"approve", "git", "push", "--force"},
		"undo --all":                  {"undo", "--branch", "unheard"},
		"the remote's default branch": {"policy"},
	} {
		output, err := r.try(args...)
		if contains(t, output, advice); err == nil {
			t.Errorf("gatekeeper %q succeeded", args)
		}
	}
}

func TestExplainSaysWhenItDoesNotFollowTheSettingsFile(t *testing.T) {
	r := newDeveloperRig(t)
	r.write(settingsFile, "[[rules]]\ncommand = 'acmectl *'\naction = 'allow'\n")
	contains(t, r.cli("explain", "acmectl status"), "Verdict: ask", "last good settings", "line 1")
}
