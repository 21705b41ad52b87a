//go:build linux

// Package landlock turns a plan into a Landlock ruleset. It makes the three system calls itself, because go-landlock
// and x/sys link packages that would slow each start of the hook.
package landlock

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"unsafe"

	"gatekeeper/core/hold"
)

// From linux/landlock.h.
const (
	sysCreateRuleset = 444
	sysAddRule       = 445
	sysRestrictSelf  = 446

	askVersion  = 1
	pathBeneath = 1

	writeFile  = 1 << 1
	readFile   = 1 << 2
	removeDir  = 1 << 4
	removeFile = 1 << 5
	makeChar   = 1 << 6
	makeDir    = 1 << 7
	makeFile   = 1 << 8
	makeSocket = 1 << 9
	makeFIFO   = 1 << 10
	makeBlock  = 1 << 11
	makeLink   = 1 << 12
	refer      = 1 << 13
	truncate   = 1 << 14

	scopeAbstractSockets = 1 << 0
	scopeSignals         = 1 << 1

	openPath = 0x200000 | syscall.O_CLOEXEC // O_PATH
)

const (
	fileRights = readFile | writeFile | truncate
	changing   = writeFile | truncate | removeDir | removeFile | makeDir | makeFile | makeSocket | makeFIFO | makeLink | refer
)

// The levels at which Landlock gained what the hold uses.
const (
	LevelRename   = 2
	LevelTruncate = 3
	LevelScopes   = 6
)

// Level returns the kernel's ABI level.
func Level() (int, error) {
	level, _, errno := syscall.RawSyscall(sysCreateRuleset, 0, 0, askVersion)
	if errno != 0 {
		return 0, errno
	}
	return int(level), nil
}

// Ruleset is a set of rules that is not yet in force. All who have its descriptor share it.
type Ruleset struct {
	Descriptor int
	// Level decides which rights it knows. At 0 there are no rules.
	Level int
}

func (r Ruleset) handled() uint64 {
	const all = changing | makeChar | makeBlock | readFile
	if r.Level < LevelTruncate {
		return all &^ truncate
	}
	return all
}

// New makes a ruleset that allows nothing.
func New(level int) (Ruleset, error) {
	r := Ruleset{Level: level}
	attributes := struct{ files, network, scopes uint64 }{files: r.handled()}
	if level >= LevelScopes {
		attributes.scopes = scopeAbstractSockets | scopeSignals
	}
	fd, _, errno := syscall.RawSyscall(sysCreateRuleset, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return Ruleset{}, os.NewSyscallError("landlock_create_ruleset", errno)
	}
	r.Descriptor = int(fd)
	return r, nil
}

// AllowChanging adds the rules for a layout, and for this process's output.
func (r Ruleset) AllowChanging(l Layout) error {
	// `> /dev/stderr` opens the output again. A pipe takes no rule, and needs none.
	_ = r.allow(syscall.Stdout, writeFile|truncate)
	_ = r.allow(syscall.Stderr, writeFile|truncate)
	return errors.Join(r.allowEach(l.write, changing|readFile), r.allowEach(l.widened, changing))
}

// AllowFolder adds one folder. What the ruleset already holds gains nothing by it.
func (r Ruleset) AllowFolder(folder string) error {
	return r.allowEach([]string{folder}, changing|readFile)
}

func (r Ruleset) allowEach(paths []string, rights uint64) error {
	for _, path := range paths {
		fd, err := syscall.Open(path, openPath, 0)
		if err != nil {
			continue // it is absent
		}
		err = r.allow(fd, rights)
		if errors.Is(err, syscall.EINVAL) {
			err = r.allow(fd, rights&fileRights) // it is no folder
		}
		_ = syscall.Close(fd)
		if err != nil && !errors.Is(err, syscall.EBADFD) { // EBADFD is a pipe, which needs no rule
			return &fs.PathError{Op: "allow", Path: path, Err: err}
		}
	}
	return nil
}

func (r Ruleset) allow(fd int, rights uint64) error {
	rule := struct {
		rights uint64
		fd     int32
	}{rights & r.handled(), int32(fd)}
	_, _, errno := syscall.RawSyscall6(sysAddRule, uintptr(r.Descriptor), pathBeneath, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// RestrictThread has the calling thread give up new privileges, and holds it and whatever it starts, for good.
// It may be called after a fork.
//
//go:nosplit
//go:norace
func (r Ruleset) RestrictThread() syscall.Errno {
	errno := GiveUpPrivileges()
	if errno == 0 && r.Level > 0 {
		_, _, errno = syscall.RawSyscall6(sysRestrictSelf, uintptr(r.Descriptor), 0, 0, 0, 0, 0)
	}
	return errno
}

// GiveUpPrivileges keeps the calling thread, and whatever it starts, from gaining any. It may be called after a fork.
//
//go:nosplit
//go:norace
func GiveUpPrivileges() syscall.Errno {
	const setNoNewPrivs = 38
	_, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, setNoNewPrivs, 1, 0, 0, 0, 0)
	return errno
}

// Gaps says what a level lacks.
func Gaps(level int) []hold.Gap {
	if level < LevelTruncate {
		return []hold.Gap{{Kind: hold.NoTruncate}}
	}
	return nil
}
