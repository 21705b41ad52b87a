package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gatekeeper/core/workspace"
)

const (
	// maxCheckpoints bounds the work of listing and tidying.
	maxCheckpoints = 1000
	tidyEvery      = 24 * time.Hour
	// itemSize is about what an item adds to its checkpoint's file.
	itemSize = 256
)

// worth ranks a saved item. When room is short, the lowest go first, and the oldest of those.
type worth int

const (
	// repeated items are in a newer checkpoint too.
	repeated worth = iota
	// outdated items have at least two newer versions, or are an agent's own.
	outdated
	// replaced items are the version before the newest, or the newest of a file that still exists.
	replaced
	// justSaved items belong to the call that is about to run.
	justSaved
	// onlyCopy items are the newest of something that has vanished.
	onlyCopy
)

// holding is what a checkpoint holds, kept small since all of them are in memory at once.
type holding struct {
	id   string
	size int64
	// unique are the items that are not repeated, by their index.
	unique  []heldItem
	repeats int
	evicted map[int]bool
}

type heldItem struct {
	index  int
	worth  worth
	object string
}

// tidy removes what is too old, then the least valuable items until the store is well within
// its limits, then every object that nothing refers to. current loses what it loses.
func (s *Store) tidy(limits Limits, now time.Time, current *Checkpoint) error {
	holdings, uses, err := s.survey(limits, now, current)
	sizes, total := map[string]int64{}, int64(0)
	for object := range uses {
		sizes[object] = s.objects.size(object)
		total += sizes[object]
	}
	for _, h := range holdings {
		total += h.size
	}
	count, target := len(holdings), limits.Store/5*4
	needed := total > limits.Store || count > maxCheckpoints
	for rank := repeated; needed && rank <= onlyCopy; rank++ {
		for _, h := range slices.Backward(holdings) {
			tooMany := count > maxCheckpoints/5*4 && rank < justSaved
			if (total <= target || (rank >= justSaved && total <= limits.Store)) && !tooMany {
				break
			}
			if h.evicted == nil {
				h.evicted, total = map[int]bool{}, total-min(h.size, int64(h.repeats)*itemSize)
				h.size -= min(h.size, int64(h.repeats)*itemSize)
			}
			for _, item := range h.unique {
				if item.worth == rank {
					if h.evicted[item.index], uses[item.object] = true, uses[item.object]-1; uses[item.object] == 0 {
						total -= sizes[item.object]
					}
				}
			}
			if len(h.evicted) == len(h.unique) && h.id != "" {
				err = errors.Join(err, os.Remove(s.manifest(h.id)))
				if current != nil && current.ID == h.id {
					current.evict(func(int) bool { return true })
				}
				h.id, total, count = "", total-h.size, count-1
			}
		}
	}
	for _, h := range holdings {
		if h.id != "" && h.evicted != nil && h.repeats+len(h.evicted) > 0 {
			err = errors.Join(err, s.rewrite(h, current))
		}
	}
	if needed || len(holdings) < s.count {
		s.forget()
	}
	s.count, s.tidied = count, now
	return errors.Join(err, s.sweep(uses))
}

// survey ranks every item, newest checkpoint first, and counts the uses of each object.
func (s *Store) survey(limits Limits, now time.Time, current *Checkpoint) (holdings []*holding, uses map[string]int, err error) {
	uses = map[string]int{}
	seen := map[identity][]string{}
	for _, id := range slices.Backward(s.IDs()) {
		c, loadErr := s.Load(id)
		if loadErr != nil {
			continue
		}
		if now.Sub(c.Time) > limits.Age {
			err = errors.Join(err, os.Remove(s.manifest(id)))
			continue
		}
		h := &holding{id: id, size: onDisk(workspace.StampOf(s.manifest(id)).Size)}
		for i, item := range c.Items {
			newer := seen[item.identity()]
			if slices.Contains(newer, item.Object) {
				h.repeats++
				continue
			}
			seen[item.identity()], uses[item.Object] = append(newer, item.Object), uses[item.Object]+1
			h.unique = append(h.unique, heldItem{i, worthOf(item, len(newer), current != nil && id == current.ID), item.Object})
		}
		holdings = append(holdings, h)
	}
	return holdings, uses, err
}

func worthOf(item Item, newerVersions int, isCurrent bool) worth {
	switch {
	case newerVersions > 1 || (item.ByAgent && !isCurrent):
		return outdated
	case item.Commit != "" || (newerVersions == 0 && workspace.StampOf(string(item.Path)) == workspace.Stamp{}):
		return onlyCopy
	case isCurrent:
		return justSaved
	}
	return replaced
}

// evict moves items to the list of what the checkpoint does not hold.
func (c *Checkpoint) evict(goes func(index int) bool) {
	var kept []Item
	for i, item := range c.Items {
		if goes(i) {
			c.Skipped = append(c.Skipped, item.Path)
		} else {
			kept = append(kept, item)
		}
	}
	c.Items = kept
}

// rewrite stores a checkpoint without its repeated and evicted items.
func (s *Store) rewrite(h *holding, current *Checkpoint) error {
	c, err := s.Load(h.id)
	if err != nil {
		return err
	}
	if current != nil && current.ID == h.id {
		current.evict(func(i int) bool { return h.evicted[i] })
	}
	all := c.Items
	c.Items, c.Thinned = nil, true
	for _, item := range h.unique {
		if !h.evicted[item.index] {
			c.Items = append(c.Items, all[item.index])
		}
	}
	_, err = s.write(c)
	return err
}

// sweep deletes unused objects and what a crash left behind, and measures what remains.
func (s *Store) sweep(uses map[string]int) error {
	s.size = 0
	return filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		object := filepath.Base(filepath.Dir(path)) + entry.Name()
		if (objectID.MatchString(object) && uses[object] == 0) || strings.HasPrefix(entry.Name(), tempPrefix) {
			s.forget()
			return os.Remove(path)
		}
		if !entry.IsDir() {
			s.size += onDisk(workspace.StampOf(path).Size)
		}
		return nil
	})
}
