package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"gatekeeper/core/workspace"
)

// history is the branches and stashes to save from one repository. They share one pack.
type history struct {
	repo *workspace.Repo
	tips []Item
	// revisions says, one a line, which commits the pack holds, and size is about what they take.
	revisions string
	size      int64
}

// smallHistory is the size up to which a history is saved whole although its repository stays.
const smallHistory = 1 << 20

// histories chooses how much of each repository to save: all of it if that fits, so that it comes back
// with no remote, and otherwise only the commits that would be nowhere else.
func (p *Plan) histories(space *workspace.Space, limits Limits) []history {
	var all []history
	for _, tip := range p.Tips {
		if at := slices.IndexFunc(all, func(h history) bool { return h.tips[0].Path == tip.Path }); at >= 0 {
			all[at].tips = append(all[at].tips, tip)
		} else if repo := ownRepo(space, tip.Path); repo != nil {
			all = append(all, history{repo: repo, tips: []Item{tip}})
		}
	}
	for i := range all {
		h := &all[i]
		kept, whole := h.repo.Refs("refs/remotes/"), min(limits.File, limits.Store/4)
		for _, tip := range h.tips {
			h.revisions += tip.Commit + "\n"
		}
		if !p.removed[h.tips[0].Path] {
			whole, kept = min(whole, smallHistory), append(kept, slices.DeleteFunc(h.repo.Refs("refs/heads/"), func(ref string) bool {
				return slices.ContainsFunc(h.tips, func(tip Item) bool { return ref == "refs/heads/"+tip.Name })
			})...)
		}
		// Walking a long history only to learn that it is long would use up the checkpoint's time.
		if len(kept) > 0 && (storedSize(h.repo) > 4*whole || h.measure() > whole) {
			h.revisions += "^" + strings.Join(kept, "\n^") + "\n"
		}
		h.size = h.measure()
	}
	return all
}

func (h *history) measure() int64 {
	usage, _ := h.repo.Pipe(strings.NewReader(h.revisions), "rev-list", "--objects", "--disk-usage", "--stdin") // packing reports any failure
	size, _ := strconv.ParseInt(strings.TrimSpace(usage), 10, 64)
	return size
}

// storedSize is the size of a repository's packs.
func storedSize(repo *workspace.Repo) int64 {
	counts, _ := repo.Pipe(nil, "count-objects", "-v") // without it, the history is measured
	_, packed, _ := strings.Cut(counts, "size-pack:")
	var kibibytes int64
	_, _ = fmt.Sscan(packed, &kibibytes)
	return kibibytes << 10
}

func (w *saving) addHistory(h history, limit int64) error {
	if h.size > 2*limit { // packing may still shrink it
		return errTooBig
	}
	pack, err := h.repo.Pipe(strings.NewReader(h.revisions), "pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset")
	if err != nil {
		return err
	}
	saved, err := w.store(Item{}, strings.NewReader(pack), int64(len(pack)), limit)
	for _, tip := range h.tips {
		if tip.Object = saved.Object; err == nil {
			w.Items = append(w.Items, tip)
		}
	}
	return err
}

// restoreTip brings back a branch or a stash, and its repository if that is gone too.
func restoreTip(space *workspace.Space, item Item, pack []byte, rebuilt map[Path]bool) error {
	root := string(item.Path)
	if behindLink(item.Path + "/.git") {
		return errBehindLink
	}
	if ownRepo(space, item.Path) == nil {
		if err := initRepo(space.Context, root, len(item.Commit)); err != nil {
			return err
		}
		rebuilt[item.Path], space = true, space.Afresh(space.Context)
	}
	repo := ownRepo(space, item.Path)
	steps := [][]string{{"update-ref", "refs/heads/" + item.Name, item.Commit}}
	switch {
	case item.Kind == Stash:
		steps = [][]string{{"-c", "user.useConfigOnly=false", "update-ref", "--create-reflog", "-m", item.Name, "refs/stash", item.Commit}}
	case item.Current && rebuilt[item.Path]:
		// Without -f, checkout-index writes only the files that are missing.
		steps = append(steps, []string{"symbolic-ref", "HEAD", "refs/heads/" + item.Name}, []string{"read-tree", "HEAD"}, []string{"checkout-index", "--all", "--quiet"})
	case item.Name == repo.Branch() && repo.Commit("HEAD") != "":
		// This moves the files along with the branch, and refuses if that would lose a change.
		steps = [][]string{{"reset", "--quiet", "--keep", item.Commit}}
	}
	if _, err := repo.Pipe(bytes.NewReader(pack), "unpack-objects", "-q"); err != nil {
		return err
	}
	if _, err := repo.Pipe(nil, "rev-list", "--quiet", "--objects", item.Commit, "--not", "--all"); err != nil {
		return errors.New("only the commits that were nowhere else were saved; fetch or restore the branch that it started from first")
	}
	for _, step := range steps {
		if _, err := repo.Pipe(nil, step...); err != nil && step[0] != "checkout-index" {
			return err
		}
	}
	return nil
}

func initRepo(ctx context.Context, root string, idLength int) error {
	format := map[bool]string{true: "sha256", false: "sha1"}[idLength == 64]
	if output, err := exec.CommandContext(ctx, "git", "init", "--quiet", "--object-format="+format, root).CombinedOutput(); err != nil {
		return fmt.Errorf("git init: %s: %w", output, err)
	}
	return nil
}
