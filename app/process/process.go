// Package process asks the operating system who is at the other end of the socket.
package process

import (
	"iter"
	"runtime"
	"slices"
	"strings"
)

// ID names a process for good: a pid alone may be used again. The zero ID is nobody.
type ID struct {
	PID   int
	Start int64
}

// Info describes a live process.
type Info struct {
	ID
	Parent int
	Name   string
}

// Alive reports whether the process still runs.
func (id ID) Alive() bool {
	info, err := Find(id.PID)
	return err == nil && info.ID == id
}

// Ancestors yields a process's parent, then its parent, and so on.
func Ancestors(pid int) iter.Seq[Info] {
	const deepest = 256
	return func(yield func(Info) bool) {
		info, err := Find(pid)
		for depth := 0; err == nil && info.Parent > 0 && depth < deepest; depth++ {
			// Windows keeps a dead parent's pid, which a younger process may have taken.
			child := info
			if info, err = Find(child.Parent); err != nil || (runtime.GOOS == "windows" && info.Start > child.Start) || !yield(info) {
				return
			}
		}
	}
}

var shells = strings.Fields("sh bash zsh dash ash ksh fish cmd powershell pwsh")

// Owner returns a hook's nearest ancestor that is not a shell: the agent that ran it.
func Owner(pid int) ID {
	for ancestor := range Ancestors(pid) {
		if !slices.Contains(shells, strings.TrimSuffix(strings.ToLower(ancestor.Name), ".exe")) {
			return ancestor.ID
		}
	}
	return ID{}
}
