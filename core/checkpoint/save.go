package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatekeeper/core/text"
	"gatekeeper/core/workspace"
)

// Occasion says which call a checkpoint is for.
type Occasion struct {
	Time        time.Time
	Agent, Call string
}

// saving is one checkpoint being made.
type saving struct {
	*Store
	*Checkpoint
	ctx   context.Context
	space *workspace.Space
	// room is how much more this checkpoint may add.
	room int64
}

// Save makes a checkpoint, or returns the last one if it holds the same. With an error it
// may still return a checkpoint of what could be saved.
func (s *Store) Save(ctx context.Context, plan *Plan, occasion Occasion, limits Limits) (*Checkpoint, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.Time)
	defer cancel()
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	c, err := s.save(ctx, plan, occasion, limits)
	if s.size > limits.Store || s.count > maxCheckpoints || occasion.Time.Sub(s.tidied).Abs() > tidyEvery {
		err = errors.Join(err, s.tidy(limits, occasion.Time, c))
	}
	return c, err
}

func (s *Store) save(ctx context.Context, plan *Plan, occasion Occasion, limits Limits) (*Checkpoint, error) {
	c := &Checkpoint{
		Version: formatVersion, Time: occasion.Time, Agent: occasion.Agent, Project: Path(plan.space.Project),
		Call: text.Shorten(text.Mask(text.Shorten(occasion.Call, 8000)), 300),
	}
	work := &saving{s, c, ctx, plan.space, limits.Store / 2}
	failure := plan.Fault
	keep := func(path Path, err error) {
		if err != nil {
			if c.Skipped = append(c.Skipped, path); !errors.Is(err, errTooBig) && !errors.Is(err, errShrank) && !errors.Is(err, fs.ErrPermission) && failure == nil {
				failure = err
			}
		}
	}
	for _, tip := range plan.Tips {
		keep(tip.Path+"/.git", work.addTip(tip, plan.Tips, limits.File))
	}
	for i, file := range plan.Files {
		keep(Path(file.Path), work.addFile(file, plan.limitFor(i, limits)))
	}
	if last := s.newest[c.Project]; len(c.Items) == 0 {
		return c, failure
	} else if last != nil && slices.Equal(last.Items, c.Items) && occasion.Time.Sub(last.Time).Abs() < tidyEvery {
		c.ID = last.ID
		return c, failure
	}
	c.ID = s.nextID(occasion.Time)
	size, err := s.write(c)
	if err != nil {
		return nil, err
	}
	const mostProjects = 16
	if s.size, s.count = s.size+size, s.count+1; len(s.newest) >= mostProjects {
		clear(s.newest)
	}
	s.newest[c.Project] = &Checkpoint{ID: c.ID, Time: c.Time, Items: c.Items}
	return c, failure
}

// nextID is the time in base 36, but always after the last id, so that ids sort by age even if the clock is set back.
func (s *Store) nextID(now time.Time) string {
	if s.lastID == 0 {
		if ids := s.IDs(); len(ids) > 0 {
			s.lastID, _ = strconv.ParseInt(ids[len(ids)-1], 36, 64) // a stray file's name does not count
		}
	}
	for s.lastID = max(s.lastID+1, now.UnixMilli()); ; s.lastID++ {
		id := fmt.Sprintf("%08s", strconv.FormatInt(s.lastID, 36))
		if _, err := os.Stat(s.manifest(id)); err != nil {
			return id
		}
	}
}

var errTooBig = errors.New("too big to save")

func (w *saving) add(item Item, content io.ReadSeeker, size, limit int64) (string, error) {
	if size > limit || size > w.room {
		return "", errTooBig
	}
	object, added, err := w.objects.put(w.ctx, content, size)
	if err == nil {
		item.Object, w.room, w.size = object, w.room-added, w.size+added
		w.Items = append(w.Items, item)
	}
	return object, err
}

// maxKnown bounds the memory for unchanged files.
const maxKnown = 100_000

func (w *saving) addFile(file workspace.File, limit int64) error {
	if file.AlsoStaged {
		if err := w.addStaged(file.Path, limit); err != nil {
			return err
		}
	}
	info, err := os.Lstat(file.Path)
	if err != nil || !(info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink) {
		return nil //nolint:nilerr // what is gone, or is a folder or a socket, has nothing to save
	}
	item := Item{Kind: File, Path: Path(file.Path), Mode: info.Mode().Perm(), ByAgent: w.space.Ledger.Authorship(file.Path).Owned}
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(file.Path)
		if item.Kind = Link; err == nil {
			_, err = w.add(item, strings.NewReader(target), int64(len(target)), limit)
		}
		return err
	}
	stamp := workspace.StampFrom(info)
	if known := w.known[item.Path]; known.stamp == stamp {
		item.Object = known.object
		w.Items = append(w.Items, item)
		return nil
	}
	settled := stamp.Settled()
	content, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	object, err := w.add(item, content, info.Size(), limit)
	if len(w.known) >= maxKnown {
		clear(w.known)
	}
	if err == nil && settled {
		w.known[item.Path] = knownFile{stamp, object}
	}
	return err
}

func (w *saving) addStaged(path string, limit int64) error {
	repo := w.space.Repo(filepath.Dir(path))
	listing, err := repo.GitOnFiles("--literal-pathspecs", "ls-files", "--stage", "--", path)
	entry := strings.Fields(listing)
	if err != nil || len(entry) < 2 || entry[0] == "160000" {
		return err
	}
	content, err := repo.Pipe(nil, "cat-file", "blob", entry[1])
	if err != nil {
		return err
	}
	mode, _ := strconv.ParseUint(entry[0], 8, 32) // git writes it in octal
	_, err = w.add(Item{Kind: Staged, Path: Path(path), Mode: fs.FileMode(mode)}, strings.NewReader(content), int64(len(content)), limit)
	return err
}

// addTip saves a branch or a stash. All the tips of one repository share one pack.
func (w *saving) addTip(tip Item, tips []Item, limit int64) error {
	if at := slices.IndexFunc(w.Items, func(saved Item) bool { return saved.Commit != "" && saved.Path == tip.Path }); at >= 0 {
		tip.Object = w.Items[at].Object
		w.Items = append(w.Items, tip)
		return nil
	}
	var wanted strings.Builder
	for _, other := range tips {
		if other.Path == tip.Path {
			wanted.WriteString(other.Commit + "\n")
		}
	}
	repo := w.space.Afresh(w.ctx).Repo(string(tip.Path))
	// A small history is saved whole, so that it comes back with no remote. Otherwise only what no remote has.
	if packed, err := repo.Pipe(strings.NewReader(wanted.String()), "rev-list", "--objects", "--disk-usage", "--stdin"); err != nil || len(strings.TrimSpace(packed)) > len("9999999") {
		for _, ref := range repo.Refs("refs/remotes/") {
			wanted.WriteString("^" + ref + "\n")
		}
	}
	pack, err := repo.Pipe(strings.NewReader(wanted.String()), "pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset")
	if err == nil {
		_, err = w.add(tip, strings.NewReader(pack), int64(len(pack)), limit)
	}
	return err
}
