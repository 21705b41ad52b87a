package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gatekeeper/core/consequence"
	"gatekeeper/core/disk"
	"gatekeeper/core/effect"
	"gatekeeper/core/value"
	"gatekeeper/core/workspace"
)

// The git commands in this file change the working tree.

// unlocated reports whether there is no repository to ask. If that is because it cannot be
// told which one is meant, the act is recorded as unknown.
func (g git) unlocated(act string) bool {
	if g.Host != "" {
		g.Causes(consequence.RemoteWrite, "%s on %s", act, g.Host)
	} else if !value.Known(g.Dir) {
		g.Unreadable("%s in a repository that is not known until the command runs", act)
	}
	return g.repo == nil
}

func (g git) noted(note string) (string, bool) { return g.Disk.Noted(note + g.repo.Root) }

func (g git) note(note, fact string) {
	if g.repo != nil {
		g.Disk = g.Disk.Note(note+g.repo.Root, fact)
	}
}

// scope turns pathspecs into paths. None, or one that is not known, means the whole tree.
func (g git) scope(pathspecs []string) []string {
	if len(pathspecs) == 0 || !value.Known(strings.Join(pathspecs, "")) || g.has("--pathspec-from-file") {
		return []string{g.repo.Root}
	}
	if !slices.ContainsFunc(pathspecs, func(spec string) bool { return strings.ContainsAny(spec, "*?[:") }) {
		paths := make([]string, len(pathspecs))
		for i, spec := range pathspecs {
			paths[i] = g.Disk.Resolve(g.Dir, spec, false)
		}
		return paths
	}
	paths, err := g.repo.ListFiles(g.Dir, slices.Concat([]string{"--cached", "--others", "--exclude-standard", "--"}, pathspecs)...)
	if err != nil {
		return []string{g.repo.Root}
	}
	return paths
}

func (g git) discard(pathspecs []string, states ...workspace.State) {
	if g.unlocated("discards uncommitted changes") {
		return
	}
	loss := effect.Discard{Repo: g.repo, Paths: g.scope(pathspecs), States: states, Saved: g.Disk.SavedInGit()}
	g.Emit(loss)
	// Files that this command added are tracked by now, and go like any staged file.
	if added, ok := g.noted(addedNote); ok && slices.Contains(states, workspace.Staged) {
		loss.States, loss.Paths = []workspace.State{workspace.Untracked}, splitAt(added, "\x00")
		if !value.Known(added) {
			loss.Paths = []string{g.repo.Root}
		}
		g.Emit(loss)
	}
}

// discardForRevision covers what checking out a revision by force loses: changes, and
// untracked files that stand where the revision has files of its own.
func (g git) discardForRevision(revision string, pathspecs []string) {
	g.discard(pathspecs, workspace.Modified, workspace.Staged, workspace.Conflicted)
	if g.repo == nil || revision == "" || revision == "HEAD" || g.repo.Commit(revision) == "" {
		return
	}
	changed := func(filter string) []string {
		names, _ := g.repo.Git(slices.Concat([]string{"-C", g.Dir, "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--diff-filter=" + filter,
			"HEAD", g.repo.Commit(revision), "--"}, pathspecs)...) // fails only before the first commit
		paths := splitAt(names, "\x00")
		for i, name := range paths {
			paths[i] = filepath.Join(g.repo.Root, name)
		}
		return paths
	}
	g.Emit(effect.Discard{Repo: g.repo, Paths: changed("A"), States: []workspace.State{workspace.Untracked, workspace.Precious}, Saved: g.Disk.SavedInGit()})
	if len(pathspecs) == 0 {
		return
	}
	for _, path := range changed("AMD") {
		if g.Space.IsProtected(path) || g.Space.HoldsHooks(path) {
			g.Edit(path)
		}
	}
}

func (g git) add() value.Stream {
	if g.repo == nil {
		return value.Stream{}
	}
	if g.has("-f", "--force") {
		for _, name := range g.operands {
			g.Access(name, effect.Read{Tree: true, Sent: true})
		}
	}
	if !g.has("-u", "--update", "-p", "--patch", "-i", "--interactive") && (len(g.operands) > 0 || g.has("-A", "--all")) {
		earlier, _ := g.noted(addedNote)
		added := strings.Join(g.scope(g.operands), "\x00")
		if !value.Known(strings.Join(g.operands, "")) || g.has("--pathspec-from-file", "-N", "--intent-to-add") {
			added = value.Unknown
		}
		g.note(addedNote, earlier+"\x00"+added)
	}
	return value.Stream{}
}

func (g git) commit() value.Stream {
	if g.repo == nil {
		return value.Opaque()
	}
	g.MayFail = true
	g.note(commitNote, "")
	if len(g.operands) > 0 || g.has("-p", "--patch", "--only", "-o") {
		return value.Opaque()
	}
	if added, ok := g.noted(addedNote); ok && value.Known(added) {
		for _, path := range splitAt(added, "\x00") {
			g.Disk = g.Disk.Save(path, false)
		}
	}
	if g.has("-a", "--all") {
		g.Disk = g.Disk.Save(g.repo.Root, true)
	}
	return value.Opaque()
}

func (g git) stash() value.Stream {
	switch verb := g.operand(0); verb {
	case "list", "show", "create", "store":
	case "pop", "apply", "branch":
		g.Emit(effect.Resurface{})
		g.Disk = g.Disk.Unsave()
	case "drop", "clear":
		g.dropStashes(verb == "clear")
	default:
		if g.repo == nil {
			break
		}
		pathspecs := g.pathspecs(1)
		if verb == "save" {
			pathspecs = nil
		}
		g.note(stashNote, "")
		if !g.has("-p", "--patch", "-k", "--keep-index", "-S", "--staged") && value.Known(strings.Join(pathspecs, "")) {
			for _, path := range g.scope(pathspecs) {
				g.Disk = g.Disk.Save(path, !g.has("-u", "--include-untracked", "-a", "--all"))
			}
		}
	}
	return value.Opaque()
}

func (g git) dropStashes(all bool) {
	if g.unlocated("drops a stash") {
		return
	}
	var stashes []string
	for _, stash := range g.repo.Stashes() {
		stashes = append(stashes, stash.Subject)
	}
	if _, ok := g.noted(stashNote); ok {
		stashes = append([]string{"the work that this command stashes"}, stashes...)
	}
	index, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(cmp.Or(g.operand(1), "0"), "stash@{"), "}"))
	if !all && err == nil {
		stashes = stashes[min(max(index, 0), len(stashes)):min(max(index+1, 0), len(stashes))]
	}
	if len(stashes) > 0 {
		g.Emit(effect.DropStashes{Repo: g.repo, Subjects: stashes})
	}
}

func (g git) reset() value.Stream {
	revision := g.operand(0)
	if !g.has("--hard") && !g.has("--merge", "--keep") && allBounded(g.operands[:len(g.operands)-len(g.pathspecs(len(g.operands)))]) {
		g.Emit(effect.Resurface{})
		g.note(unstageNote, "")
		if revision != "" && revision != "HEAD" {
			g.Disk = g.Disk.Unsave()
		}
		return value.Opaque()
	}
	if g.has("--merge") {
		g.discard(nil, workspace.Staged)
	} else if !g.has("--keep") {
		g.discardForRevision(revision, nil)
	}
	if g.repo != nil && revision != "" && revision != "HEAD" {
		if _, committed := g.noted(commitNote); committed {
			g.Causes(consequence.WorkLoss, "throws away the commit that this command makes")
		}
		g.rewind(g.currentBranch(), revision)
	}
	return value.Opaque()
}

// checkout follows both checkout and switch.
func (g git) checkout() value.Stream {
	created, forced := g.value("-b", "-c", "--create", "--orphan"), g.value("-B", "-C", "--force-create")
	revision, pathspecs := g.operand(0), []string(nil)
	switch {
	case g.words[0] == "switch" || created+forced != "":
	case g.beforeDashes >= 0:
		revision, pathspecs = strings.Join(g.operands[:min(1, g.beforeDashes)], ""), g.pathspecs(0)
	case len(g.operands) > 0 && !g.namesRevision(revision):
		revision, pathspecs = "", g.operands
	default:
		pathspecs = g.operandsFrom(1)
	}
	switch restores := len(pathspecs) > 0 || g.has("-p", "--patch", "--pathspec-from-file"); {
	case restores && revision == "":
		g.discard(pathspecs, workspace.Modified)
		return value.Opaque()
	case restores:
		g.discardForRevision(revision, pathspecs)
		return value.Opaque()
	case g.has("-f", "--force", "--discard-changes"):
		g.discardForRevision(revision, nil)
	}
	if forced != "" && g.repo != nil {
		g.rewind(forced, cmp.Or(revision, "HEAD"))
	}
	if branch := cmp.Or(created, forced, revision); branch != "" && g.repo != nil {
		if branch == "-" || strings.Contains(branch, "@{") {
			branch = value.Unknown
		} else if g.has("-t", "--track") && created+forced == "" {
			_, branch, _ = strings.Cut(branch, "/")
		}
		g.note(branchNote, branch)
		g.MayFail = created == "" || g.repo.HasRef("refs/heads/"+created)
	}
	return value.Opaque()
}

// namesRevision reports whether checkout takes a lone operand for a branch and not for a file.
func (g git) namesRevision(operand string) bool {
	switch {
	case operand == "-" || operand == value.Token:
		return true
	case !value.Known(operand):
		return false
	case g.repo != nil && g.repo.Commit(operand) != "":
		return true
	case g.repo == nil:
		return operand != "." && filepath.Ext(operand) == ""
	}
	tracked, err := g.repo.Tracked(g.Dir, operand)
	return err == nil && len(tracked) == 0
}

func (g git) restore() value.Stream {
	staged, source := g.has("-S", "--staged"), g.value("-s", "--source")
	switch {
	case staged && !g.has("-W", "--worktree"):
		g.note(unstageNote, "")
	case staged || source != "":
		g.discardForRevision(source, g.operands)
	default:
		g.discard(g.operands, workspace.Modified)
	}
	return value.Opaque()
}

func (g git) overwriteTree() value.Stream {
	switch {
	case g.words[0] == "checkout-index" && g.has("-f", "--force") && !g.has("--prefix"):
		g.discard(g.operands, workspace.Modified)
	case g.words[0] == "read-tree" && g.has("-u"):
		g.discard(nil, workspace.Modified, workspace.Staged, workspace.Conflicted)
	}
	g.note(unstageNote, "")
	return value.Opaque()
}

func (g git) integrate() value.Stream {
	if g.has("--autostash") {
		g.Emit(effect.Resurface{})
	}
	// Giving up on a merge resets the index, and with it anything staged meanwhile.
	if g.has("--abort") && g.words[0] == "rebase" && g.repo != nil && g.Stat(g.repo.GitDir+"/rebase-merge").Type == disk.Dir {
		g.discard(nil, workspace.Modified)
	}
	if g.words[0] == "rebase" && len(g.operands) > 1 {
		g.note(branchNote, last(g.operands))
	}
	return value.Opaque()
}

// clean asks git itself what would go, which gets ignore rules and nested repositories right.
func (g git) clean() value.Stream {
	if g.unlocated("deletes untracked files") {
		return value.Opaque()
	}
	flags, pathspecs := g.safeFlags("-d", "-x", "-X", "-f", "-e", "--exclude"), g.operands
	if !value.Known(strings.Join(g.args, "")) {
		flags, pathspecs = []string{"-d", "-x"}, nil
	}
	if rules := g.Disk.Lookup(g.repo.Root + "/.gitignore"); (rules.Written || rules.Source == "") && (disk.View{}).Lookup(g.repo.Root+"/.gitignore").Type != disk.Missing && !g.has("-X") {
		flags = append(flags, "-x")
	}
	listing, err := g.repo.GitOnFiles(slices.Concat([]string{"-C", g.Dir, "clean", "-n"}, flags, []string{"--"}, pathspecs)...)
	if err != nil && g.Stat(".").Source != "" {
		g.Unreadable("deletes untracked files that git could not list")
	}
	for _, line := range splitAt(listing, "\n") {
		if name, ok := strings.CutPrefix(line, "Would remove "); ok {
			if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
				name = unquoted
			}
			g.Delete(strings.TrimSuffix(name, "/"), true)
		}
	}
	for _, path := range g.scope(orElse(pathspecs, ".")) {
		for _, source := range g.Disk.MovedWithin(path) {
			g.Emit(effect.Delete{Path: source})
		}
	}
	if _, unstaged := g.noted(unstageNote); unstaged {
		g.discard(pathspecs, workspace.Staged, workspace.Modified)
	}
	return value.Opaque()
}

func (g git) remove() value.Stream {
	if g.has("--cached") {
		g.note(unstageNote, "")
		return value.Opaque()
	}
	if g.unlocated("deletes files") {
		return value.Opaque()
	}
	tracked, err := g.repo.Tracked(g.Dir, g.operands...)
	if !value.Known(strings.Join(g.operands, "")) || g.has("--pathspec-from-file") || (err != nil && g.Stat(".").Source != "") {
		tracked = []string{value.Unknown}
	}
	if _, added := g.noted(addedNote); added && g.has("-f", "--force") {
		tracked = g.scope(g.operands)
	}
	for _, path := range tracked {
		// Without -f, git refuses to remove a file that has changes.
		if unclean, _ := g.repo.Unclean(path); len(g.operands) > 0 && (len(unclean) == 0 || g.has("-f", "--force")) {
			g.Delete(path, true)
		}
	}
	return value.Opaque()
}

func (g git) move() value.Stream {
	return g.eachTransfer(func(from, to string) {
		if g.has("-f", "--force") || g.Stat(to).Type == disk.Missing {
			g.Move(from, to)
		}
	})
}

func (g git) apply() value.Stream {
	if g.has("--cached", "--check", "--stat", "--numstat", "--summary", "--abort", "--continue", "--skip") && !g.has("--apply") {
		return value.Opaque()
	}
	strip, err := strconv.Atoi(cmp.Or(g.value("-p"), "1"))
	patches := slices.DeleteFunc(orElse(slices.Clone(g.operands), "-"), func(name string) bool { return name != "-" && g.willFailOn(name) })
	patch := ""
	for _, name := range patches {
		patch += g.Read(name).String() + "\n"
	}
	if err != nil || g.has("--directory") {
		patch = value.Unknown
	}
	if g.repo != nil && strings.Contains(patch, "diff --git") {
		g.Dir = g.repo.Root
	}
	g.applyPatch(patch, strip, g.has("-R", "--reverse"))
	return value.Opaque()
}
