//go:build linux && (amd64 || arm64)

package supervisor

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"gatekeeper/core/hold"
)

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// readSmall returns the start of a file in /proc, or nothing.
func readSmall(path string) string {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer closeFD(fd)
	var buffer [2048]byte
	n, _ := syscall.Read(fd, buffer[:])
	return string(buffer[:max(n, 0)])
}

// field returns the value on a line "name:\tvalue", other than the first.
func field(text, name string) string {
	_, rest, _ := strings.Cut(text, "\n"+name+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

type process struct {
	pid, parent, group int
	name               string
}

func find(pid int) (p process, found bool) {
	stat := readSmall(procPath(pid, "stat"))
	start, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.SplitN(stat[end+1:], " ", 5) // nothing, state, parent, group, the rest
	if start < 0 || end < start || len(fields) < 5 {
		return process{}, false
	}
	p = process{pid: pid, name: stat[start+1 : end]}
	p.parent, _ = strconv.Atoi(fields[2])
	p.group, _ = strconv.Atoi(fields[3])
	return p, true
}

func (p process) String() string { return p.name + " (" + strconv.Itoa(p.pid) + ")" }

func allProcesses() []process {
	var all []process
	entries, _ := os.ReadDir("/proc") // with none, nothing counts as held
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, found := find(pid); found {
			all = append(all, p)
		}
	}
	return all
}

// kinship is how a process stands to this call.
type kinship int

const (
	outsider kinship = iota
	sameSession
	sameCall
)

func arguments(pid int) []string { return strings.Split(readSmall(procPath(pid, "cmdline")), "\x00") }

func (s *Supervisor) supervisesSession(pid int) bool {
	args := arguments(pid)
	return s.Plan.Session != "" && len(args) > 2 && args[1] == hold.SupervisorFlag && args[2] == s.Plan.Session
}

// kinship goes by descent, which a held process cannot leave, since its supervisor adopts orphans.
// One that poses as a supervisor gives away only its own children.
func (s *Supervisor) kinship(p process) kinship {
	for found := true; found && p.parent > 0; p, found = find(p.parent) {
		if p.parent == os.Getpid() {
			return sameCall
		}
		if s.supervisesSession(p.parent) {
			return sameSession
		}
	}
	return outsider
}

// frontsAnotherCall reports whether a process is the wrapper of another of the session's calls: the pid that the agent
// knows as that call's shell.
func (s *Supervisor) frontsAnotherCall(p process) bool {
	if args := arguments(p.pid); len(args) < 2 || args[1] != hold.Flag || p.pid == os.Getppid() {
		return false
	}
	for _, child := range allProcesses() {
		if child.parent == p.pid && s.supervisesSession(child.pid) {
			return true
		}
	}
	return false
}

// holdsSocket reports whether a held process of the session has a socket open.
func (s *Supervisor) holdsSocket(inode uint64) bool {
	if _, known := s.ownSockets.Load(inode); known {
		return true
	}
	wanted := "socket:[" + strconv.FormatUint(inode, 10) + "]"
	all := allProcesses()
	for i := len(all) - 1; i >= 0; i-- {
		if s.kinship(all[i]) == outsider {
			continue
		}
		descriptors, _ := os.ReadDir(procPath(all[i].pid, "fd")) // it may have ended
		for _, descriptor := range descriptors {
			if link, _ := os.Readlink(procPath(all[i].pid, "fd/"+descriptor.Name())); link == wanted {
				s.ownSockets.Store(inode, true)
				return true
			}
		}
	}
	return false
}

// EndDescendants kills all that descend from this process, which adopts each as its parent dies.
func EndDescendants() {
	for {
		if ended, err := syscall.Wait4(-1, nil, syscall.WNOHANG|syscall.WALL, nil); errors.Is(err, syscall.ECHILD) {
			return
		} else if ended > 0 {
			continue
		}
		for _, p := range allProcesses() {
			if p.parent == os.Getpid() {
				_ = syscall.Kill(p.pid, syscall.SIGKILL) // it may have just ended
			}
		}
		time.Sleep(time.Millisecond)
	}
}
