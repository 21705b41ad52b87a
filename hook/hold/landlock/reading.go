//go:build linux

package landlock

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"gatekeeper/core/hold"
)

// Reading is what AllowReading found.
type Reading struct {
	// Exposed lists the paths that cannot be hidden, since they lie in a writable folder.
	Exposed []string
	// Listed are the folders from whose entries the rules were made. An entry that comes later has no rule.
	Listed []string
}

// AllowReading adds the rules for all that a plan does not hide, and for the devices. These are most of the work.
func (r Ruleset) AllowReading(plan *hold.Plan, l Layout) (found Reading, err error) {
	var hidden []string
	shown := l.existing(plan.Show)
	for _, path := range shown {
		found.Listed = append(found.Listed, filepath.Dir(path))
	}
	for _, path := range l.withLinkedFiles(l.existing(plan.Hide), &found) {
		switch {
		case slices.Contains(shown, path):
		case hold.Within(path, l.write...):
			found.Exposed = append(found.Exposed, path)
		default:
			hidden = append(hidden, path)
		}
	}
	err = errors.Join(r.allowAround("/", hidden, &found), r.allowEach(shown, readFile), r.allowEach(writableDevices(), fileRights))
	return found, err
}

// withLinkedFiles adds the files to which a hidden folder's entries link, as a dotfile manager leaves them.
func (l Layout) withLinkedFiles(hidden []string, found *Reading) []string {
	all := slices.Clone(hidden)
	for _, folder := range hidden {
		entries, err := os.ReadDir(folder)
		if err == nil { // a file has none
			found.Listed = append(found.Listed, folder)
		}
		for _, entry := range entries {
			if entry.Type() != fs.ModeSymlink {
				continue
			}
			link := filepath.Join(folder, entry.Name())
			if target, err := os.Stat(link); err == nil && target.Mode().IsRegular() {
				all = append(all, l.links.RealPath(link))
			}
		}
	}
	return all
}

// devices are written by ordinary programs, and keep nothing.
var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts",
	"/dev/dri", "/dev/kfd", "/dev/dxg", "/dev/kvm",
}

func writableDevices() []string {
	if _, err := os.Stat("/dev/nvidiactl"); err != nil {
		return devices
	}
	cards, _ := filepath.Glob("/dev/nvidia*") // the pattern is well formed
	return slices.Concat(devices, cards)
}

// allowAround makes all of a folder readable but the hidden paths. Landlock only adds rights, so each sibling gets a rule.
func (r Ruleset) allowAround(folder string, hidden []string, found *Reading) error {
	if len(hidden) == 0 {
		return r.allowEach([]string{folder}, readFile)
	}
	below := map[string][]string{}
	for _, path := range hidden {
		if path == folder {
			return nil
		}
		child := path
		for filepath.Dir(child) != folder {
			child = filepath.Dir(child)
		}
		below[filepath.Base(child)] = append(below[filepath.Base(child)], path)
	}
	found.Listed = append(found.Listed, folder)
	dir, err := syscall.Open(folder, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err == nil {
		err = r.allowEntries(dir, below)
	} else if errors.Is(err, fs.ErrPermission) {
		err = nil // what cannot be listed stays unreadable, but for the way down
	}
	for name, paths := range below {
		err = errors.Join(err, r.allowAround(filepath.Join(folder, name), paths, found))
	}
	return err
}

// allowEntries makes a folder's entries readable, but for some, and closes it.
func (r Ruleset) allowEntries(dir int, except map[string][]string) error {
	folder := os.NewFile(uintptr(dir), "")
	defer func() { _ = folder.Close() }()
	names, err := folder.Readdirnames(0)
	for _, name := range names {
		if except[name] != nil {
			continue
		}
		fd, openErr := syscall.Openat(dir, name, openPath|syscall.O_NOFOLLOW, 0)
		if openErr == nil {
			_ = r.allow(fd, readFile) // an entry that takes no rule stays unreadable
			_ = syscall.Close(fd)
		}
	}
	return err
}
