package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gatekeeper/core/disk"
)

// Branch returns the branch that is checked out, or "" for a detached HEAD.
func (r *Repo) Branch() string {
	name, _ := r.Git("symbolic-ref", "-q", "HEAD") // fails when detached
	return strings.TrimPrefix(strings.TrimSpace(name), "refs/heads/")
}

// Commit resolves a revision, or returns "".
func (r *Repo) Commit(revision string) string {
	ask := r.Git
	if strings.Contains(revision, "_HEAD") || strings.Contains(revision, "@{") { // these lie outside the refs
		ask = r.GitOnFiles
	}
	id, _ := ask("rev-parse", "-q", "--verify", "--end-of-options", revision+"^{commit}") // fails when there is none
	return strings.TrimSpace(id)
}

// Refs lists the full names of the refs that start with prefix.
func (r *Repo) Refs(prefix string) []string {
	listing, _ := r.Git("for-each-ref", "--format=%(refname)") // a broken repository has no refs to offer
	return slices.DeleteFunc(lines(listing), func(ref string) bool { return !strings.HasPrefix(ref, prefix) })
}

// HasRef reports whether a ref with this full name exists.
func (r *Repo) HasRef(ref string) bool { return slices.Contains(r.Refs(ref), ref) }

// Stash is one entry of the stash list.
type Stash struct{ Commit, Subject string }

// Stashes lists the stashes, newest first.
func (r *Repo) Stashes() []Stash {
	if !r.HasRef("refs/stash") {
		return nil
	}
	listing, _ := r.GitOnFiles("log", "--walk-reflogs", "--no-patch", "--format=%H %gs", "refs/stash", "--") // the ref alone then stands for them
	var stashes []Stash
	for _, line := range lines(cmp.Or(listing, r.Commit("refs/stash")+" stash")) {
		commit, subject, _ := strings.Cut(line, " ")
		stashes = append(stashes, Stash{commit, subject})
	}
	return stashes
}

// Stranded lists the subjects of the commits on ref that nothing would reach once the dropped
// refs were gone. Commits whose changes the shared branch already has do not count.
func (r *Repo) Stranded(ref string, dropped, keep []string) ([]string, error) {
	args := []string{"rev-list", "--format=%s", "--max-count=100", ref, "--not"}
	for _, gone := range append([]string{"refs/stash"}, dropped...) {
		args = append(args, "--exclude="+gone)
	}
	listing, err := r.Git(slices.Concat(args, []string{"--glob=refs/*"}, keep, []string{"--"})...)
	var subjects []string
	for i, line := range strings.Split(strings.TrimSuffix(listing, "\n"), "\n") {
		if i > 0 && !strings.HasPrefix(line, "commit ") {
			subjects = append(subjects, line)
		}
	}
	if err != nil || listing == "" || r.alreadyShared(ref, dropped) {
		return nil, err
	}
	if len(subjects) == 0 {
		subjects = []string{"(no subject)"}
	}
	return subjects, nil
}

// alreadyShared reports whether ref was squashed or rebased into the shared branch.
func (r *Repo) alreadyShared(ref string, dropped []string) bool {
	shared := r.sharedRef()
	if shared == "" || slices.Contains(dropped, shared) {
		return false
	}
	changed := func(span string) ([]string, error) {
		listing, err := r.Git("diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-textconv", span, "--")
		return splitNUL(listing), err
	}
	own, ownErr := changed(shared + "..." + ref)
	differing, err := changed(shared + ".." + ref)
	return ownErr == nil && err == nil && len(own) > 0 &&
		!slices.ContainsFunc(own, func(path string) bool { return slices.Contains(differing, path) })
}

// Unpushed counts the commits that no remote is known to have.
func (r *Repo) Unpushed() int {
	listing, _ := r.Git("rev-list", "--max-count=1000", "--branches", "--not", "--remotes") // only words a sentence
	return len(lines(listing))
}

// Remotes lists the configured remotes, origin first.
func (r *Repo) Remotes() []string {
	listing, _ := r.Git("remote") // a broken repository has none
	remotes := lines(listing)
	if at := slices.Index(remotes, "origin"); at > 0 {
		remotes[0], remotes[at] = remotes[at], remotes[0]
	}
	return remotes
}

// DefaultBranch returns the name of a remote's default branch, or "".
func (r *Repo) DefaultBranch(remote string) string {
	prefix := "refs/remotes/" + remote + "/"
	if target, err := r.Git("symbolic-ref", "-q", prefix+"HEAD"); err == nil {
		return strings.TrimPrefix(strings.TrimSpace(target), prefix)
	}
	for _, name := range []string{"main", "master", "develop", "trunk"} {
		if r.HasRef(prefix + name) {
			return name
		}
	}
	return ""
}

func (r *Repo) sharedRef() string {
	for _, remote := range r.Remotes() {
		if branch := r.DefaultBranch(remote); branch != "" {
			return "refs/remotes/" + remote + "/" + branch
		}
	}
	return ""
}

var alwaysShared = []string{"main", "master", "develop", "release/*"}

// IsShared reports whether other people rely on a remote's branch.
func (r *Repo) IsShared(remote, branch string) bool {
	named := func(glob string) bool { return disk.Matcher(glob, false)(branch) }
	if slices.ContainsFunc(alwaysShared, named) || slices.ContainsFunc(r.space.restricted().SharedBranches, named) ||
		branch == r.DefaultBranch(remote) {
		return true
	}
	tracking := "refs/remotes/" + remote + "/" + branch
	if !r.HasRef(tracking) {
		return false
	}
	args := []string{"rev-list", "--format=%ae", "--max-count=500", tracking}
	if base := r.sharedRef(); base != "" {
		args = append(args, "^"+base)
	}
	authors, err := r.Git(append(args, "--")...)
	return err != nil || slices.ContainsFunc(lines(authors), func(line string) bool {
		return !strings.HasPrefix(line, "commit ") && !strings.EqualFold(line, r.Config("user.email"))
	})
}

// FileAt returns a file's text in a revision.
func (r *Repo) FileAt(revision, path string) (string, bool) {
	relative, err := filepath.Rel(r.Root, path)
	if err != nil || revision == "" {
		return "", false
	}
	content, err := r.Git("cat-file", "blob", revision+":"+relative)
	return content, err == nil
}

// SharedFile returns a file as its maintainers left it: from the shared branch or, with no
// remote, from the commit at which the session began. It never reads the working tree.
func (r *Repo) SharedFile(path string) (string, bool) {
	return r.FileAt(cmp.Or(r.sharedRef(), r.space.StartCommit), path)
}
