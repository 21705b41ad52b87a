package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatekeeper/core/disk"
	"gatekeeper/core/workspace"
)

// Difference says how something stands now, against its saved version.
type Difference string

// The differences.
const (
	Same    Difference = ""
	Changed Difference = "changed"
	Missing Difference = "missing"
)

// Label names an item for people.
func (i Item) Label(show func(path string) string) string {
	switch i.Kind {
	case Branch:
		return "branch " + i.Name
	case Stash:
		return "stash \"" + i.Name + "\""
	case Staged:
		return show(string(i.Path)) + " (staged)"
	default:
		return show(string(i.Path))
	}
}

func ownRepo(space *workspace.Space, root Path) *workspace.Repo {
	if repo := space.Repo(string(root)); repo != nil && repo.Root == string(root) {
		return repo
	}
	return nil
}

// Compare says how an item differs from what is there now.
func (s *Store) Compare(space *workspace.Space, item Item) Difference {
	differs := func(present, same bool) Difference {
		if !present {
			return Missing
		}
		return map[bool]Difference{true: Same, false: Changed}[same]
	}
	if item.Commit != "" {
		repo := ownRepo(space, item.Path)
		if repo == nil {
			return Missing
		} else if item.Kind == Stash {
			return differs(slices.ContainsFunc(repo.Stashes(), func(stash workspace.Stash) bool { return stash.Commit == item.Commit }), true)
		}
		now := repo.Commit("refs/heads/" + item.Name)
		return differs(now != "", now == item.Commit)
	}
	content, size, mode := Present(space, item)
	if content == nil {
		return Missing
	}
	defer func() { _ = content.Close() }()
	id, err := hashInto(space.Context, io.Discard, content, size)
	return differs(true, err == nil && id == item.Object && mode == item.Mode && (item.Kind == Link) == (disk.View{}.Lookup(string(item.Path)).Type == disk.Link && item.Kind != Staged))
}

// Present opens what stands in a file item's place now. It returns nil if nothing does.
func Present(space *workspace.Space, item Item) (content io.ReadCloser, size int64, mode fs.FileMode) {
	path := string(item.Path)
	from := func(text string, mode fs.FileMode) (io.ReadCloser, int64, fs.FileMode) {
		return io.NopCloser(strings.NewReader(text)), int64(len(text)), mode
	}
	if repo := space.Repo(filepath.Dir(path)); item.Kind == Staged {
		if repo != nil {
			if staged, err := repo.Pipe(nil, "cat-file", "blob", ":0:"+path[len(repo.Root)+1:]); err == nil {
				return from(staged, item.Mode)
			}
		}
		return nil, 0, 0
	}
	info, err := os.Lstat(path)
	if err != nil {
		return nil, 0, 0
	}
	if info.Mode().IsRegular() {
		if file, err := os.Open(path); err == nil {
			return file, info.Size(), info.Mode().Perm()
		}
	}
	return from(disk.View{}.Lookup(path).Target, info.Mode().Perm())
}

// Content returns an item's saved bytes.
func (s *Store) Content(item Item) ([]byte, error) { return s.objects.get(item.Object) }

// Differing returns the items that are not as they were saved.
func (s *Store) Differing(space *workspace.Space, items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return s.Compare(space, item) == Same })
}

// Newest returns, for each thing that matches, the newest saved copy that differs from what is there now.
// It reports whether anything matched at all.
func (s *Store) Newest(space *workspace.Space, matches func(Item) bool, onlyLatest bool) (items []Item, matched bool) {
	settled, compared := map[identity]bool{}, map[Item]bool{}
	for c := range s.NewestFirst {
		for _, item := range c.Items {
			if !matches(item) || settled[item.identity()] || compared[item] {
				continue
			}
			matched, compared[item], settled[item.identity()] = true, true, onlyLatest
			if s.Compare(space, item) != Same {
				items, settled[item.identity()] = append(items, item), true
			}
		}
	}
	return items, matched
}

// Restored is the result of a restore.
type Restored struct {
	Items []Item
	// Before is the checkpoint of what was overwritten, if anything was.
	Before string
}

// Restore puts items back, after saving whatever they overwrite. One item's failure does not stop the others.
func (s *Store) Restore(space *workspace.Space, items []Item, now time.Time) (result Restored, err error) {
	unlock, err := s.lock(space.Context)
	if err != nil {
		return result, err
	}
	defer unlock()
	if result.Before, err = s.saveOverwritten(space, items, now); err != nil {
		return result, fmt.Errorf("nothing was restored, because what it would overwrite could not be saved: %w", err)
	}
	// History comes first, since staged files need their repository.
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b Item) int { return len(b.Commit) - len(a.Commit) })
	rebuilt := map[Path]bool{}
	for _, item := range items {
		content, failure := s.Content(item)
		if failure == nil {
			switch fresh := space.Afresh(space.Context); item.Kind {
			case Branch, Stash:
				failure = restoreTip(fresh, item, content, rebuilt)
			case Staged:
				failure = restoreStaged(fresh, item, content)
			default:
				failure = restoreFile(item, content)
			}
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", item.Label(space.Show), failure))
		} else {
			result.Items = append(result.Items, item)
		}
	}
	return result, err
}

func (s *Store) saveOverwritten(space *workspace.Space, items []Item, now time.Time) (string, error) {
	plan := &Plan{space: space, listed: map[string]bool{}}
	for _, item := range items {
		switch repo := ownRepo(space, item.Path); {
		case item.Kind == Branch && repo != nil:
			plan.addBranches(repo, []string{"refs/heads/" + item.Name})
		case item.Commit == "" && !behindLink(item.Path):
			staged := slices.ContainsFunc(items, func(other Item) bool { return other.Kind == Staged && other.Path == item.Path })
			plan.add([]workspace.File{{Path: string(item.Path), State: workspace.Modified, AlsoStaged: staged && space.Repo(filepath.Dir(string(item.Path))) != nil}}, nil)
		}
	}
	const unlimited = 1 << 40
	clear(s.newest)
	c, err := s.save(space.Context, plan, Occasion{now, "developer", "gatekeeper undo"}, Limits{File: unlimited, Store: unlimited})
	if err != nil {
		return "", err
	}
	if len(c.Skipped) > 0 {
		return "", fmt.Errorf("%s cannot be read", c.Skipped[0])
	}
	return c.ID, nil
}

// behindLink reports whether a folder on the way to path has become a link. Saved paths had none.
func behindLink(path Path) bool {
	return workspace.Real(filepath.Dir(string(path))) != filepath.Dir(string(path))
}

var errBehindLink = errors.New("a folder on its path is now a symlink; move that aside first")

func restoreFile(item Item, content []byte) error {
	path := string(item.Path)
	if behindLink(item.Path) {
		return errBehindLink
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// Renaming replaces a link at the path itself, where opening would follow it.
	temp, err := os.MkdirTemp(filepath.Dir(path), ".gatekeeper-undo")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	fresh := filepath.Join(temp, "file")
	if item.Kind == Link {
		err = os.Symlink(string(content), fresh)
	} else {
		err = errors.Join(os.WriteFile(fresh, content, 0o600), os.Chmod(fresh, item.Mode.Perm()))
	}
	if err != nil {
		return err
	}
	return os.Rename(fresh, path)
}

func restoreStaged(space *workspace.Space, item Item, content []byte) error {
	path := string(item.Path)
	repo := space.Repo(filepath.Dir(path))
	if repo == nil {
		if item.Path, item.Kind = item.Path+".staged", File; workspace.StampOf(string(item.Path)) != (workspace.Stamp{}) {
			return fs.ErrExist
		}
		return restoreFile(item, content)
	}
	blob, err := repo.Pipe(bytes.NewReader(content), "hash-object", "-w", "--stdin")
	if err == nil {
		_, err = repo.Pipe(nil, "update-index", "--add", "--cacheinfo", fmt.Sprintf("%o,%s,%s", uint32(item.Mode), strings.TrimSpace(blob), path[len(repo.Root)+1:]))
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
		return errors.New("only its unpushed commits were saved; clone the repository again, then restore it")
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
