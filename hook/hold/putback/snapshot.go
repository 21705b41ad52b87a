//go:build unix

// Package putback undoes a call's changes to guarded paths. The kernel cannot protect a file inside a writable folder.
package putback

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"gatekeeper/core/hold"
)

// largest is the size up to which a file's content is remembered.
const largest = 8 << 20

// node is what one path is. The zero node is an absent one.
type node struct {
	exists bool
	mode   fs.FileMode
	// content is a file's bytes, or a link's target.
	content string
	// stamp stands in for content that could not be read, or is too large.
	stamp string
}

// Snapshot is the state of the guarded paths and all below them.
type Snapshot struct {
	roots []string
	nodes map[string]node
}

// Take remembers the paths. What a link among them leads to is guarded too, if mayChange says that it needs to be.
func Take(paths []string, mayChange func(path string) bool) *Snapshot {
	s := &Snapshot{roots: make([]string, 0, len(paths)), nodes: map[string]node{}}
	links, folders := hold.Links{}, presence{}
	for pending := slices.Clone(paths); len(pending) > 0; pending = pending[1:] {
		root := filepath.Clean(pending[0])
		if !filepath.IsAbs(root) || hold.Within(root, s.roots...) {
			continue
		}
		if !mayChange(root) {
			if target := links.RealPath(root); target != root {
				pending = append(pending, target)
			}
			continue
		}
		s.roots = append(s.roots, root)
		if !folders.mayHave(root) {
			continue
		}
		for path, n := range scan(root) {
			s.nodes[path] = n
			if n.mode.Type() == fs.ModeSymlink {
				pending = append(pending, linkTarget(path, root)...)
			}
		}
	}
	return s
}

// linkTarget gives what a link leads to, unless that is a whole folder which a guarded one merely links to.
func linkTarget(link, root string) []string {
	target, err := os.Stat(link)
	if err != nil || target.IsDir() && link != root {
		return nil
	}
	return []string{hold.RealPath(link)}
}

// presence remembers which folders may be there. Most guarded paths are absent, along with the few folders that they share.
type presence map[string]bool

// mayHave takes a clean, absolute path.
func (known presence) mayHave(path string) bool {
	return known.mayHaveFolder(path[:strings.LastIndexByte(path, '/')]) && !isAbsent(path)
}

func (known presence) mayHaveFolder(folder string) bool {
	mayBe, isKnown := known[folder]
	if !isKnown {
		mayBe = folder == "" || known.mayHave(folder)
		known[folder] = mayBe
	}
	return mayBe
}

func isAbsent(path string) bool {
	var ignored syscall.Stat_t
	return errors.Is(syscall.Lstat(path, &ignored), syscall.ENOENT)
}

func scan(roots ...string) map[string]node {
	nodes := map[string]node{}
	for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
		path := pending[0]
		n, names := look(path)
		if n.exists {
			nodes[path] = n
		}
		for _, name := range names {
			// Git never runs its samples, and reading them would be most of the work.
			if filepath.Base(path) != "hooks" || !strings.HasSuffix(name, ".sample") {
				pending = append(pending, filepath.Join(path, name))
			}
		}
	}
	return nodes
}

// look returns a path's node, and a folder's entries.
func look(path string) (n node, names []string) {
	info, err := os.Lstat(path)
	if err != nil {
		return node{}, nil
	}
	n = node{exists: true, mode: info.Mode()}
	switch {
	case n.mode.Type() == fs.ModeSymlink:
		n.content, err = os.Readlink(path)
	case n.mode.IsDir():
		err = withFile(path, func(folder *os.File) (err error) {
			names, err = folder.Readdirnames(0)
			return err
		})
	case n.mode.IsRegular() && info.Size() <= largest:
		err = withFile(path, func(file *os.File) error {
			content := make([]byte, info.Size())
			_, err := io.ReadFull(file, content)
			n.content = string(content)
			return err
		})
	default:
		err = errors.ErrUnsupported
	}
	if err != nil {
		n.content, n.stamp = "", strconv.FormatInt(info.Size(), 10)+" "+strconv.FormatInt(info.ModTime().UnixNano(), 10)
	}
	return n, names
}

// withFile neither follows a link nor waits on a pipe that was just put in a file's place.
func withFile(path string, use func(*os.File) error) error {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	_ = syscall.SetNonblock(fd, false) // or package os would start its poller
	file := os.NewFile(uintptr(fd), path)
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return errors.ErrUnsupported
	}
	return use(file)
}

// Changed lists the paths that differ now. A folder that differs stands for all below it.
func (s *Snapshot) Changed() []string {
	folders := presence{}
	now := scan(slices.DeleteFunc(slices.Clone(s.roots), func(root string) bool { return !folders.mayHave(root) })...)
	all := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(s.nodes))
	slices.Sort(all)
	var changed []string
	for _, path := range all {
		if now[path] != s.nodes[path] && !hold.Within(path, changed...) {
			changed = append(changed, path)
		}
	}
	return changed
}

// Accept takes a path's present state as the right one.
func (s *Snapshot) Accept(path string) {
	maps.DeleteFunc(s.nodes, func(known string, _ node) bool { return hold.Within(known, path) })
	maps.Copy(s.nodes, scan(path))
}
