package process

import (
	"errors"
	"os"
	"strconv"
	"strings"
)

// Find describes the process with this pid.
func Find(pid int) (Info, error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return Info{}, err
	}
	// The name is in brackets, and may itself hold spaces and brackets.
	line := string(stat)
	open, end := strings.IndexByte(line, '('), strings.LastIndexByte(line, ')')
	fields := strings.Fields(line[end+1:])
	const state, parent, start = 0, 1, 19
	if open < 0 || len(fields) <= start || fields[state] == "Z" {
		return Info{}, os.ErrProcessDone
	}
	parentPID, parentErr := strconv.Atoi(fields[parent])
	started, startErr := strconv.ParseInt(fields[start], 10, 64)
	return Info{ID{pid, started}, parentPID, line[open+1 : end]}, errors.Join(parentErr, startErr)
}

// HasTerminal reports whether a process takes its input from a terminal.
func HasTerminal(pid int) bool {
	input, err := os.Readlink("/proc/" + strconv.Itoa(pid) + "/fd/0")
	return err == nil && (strings.HasPrefix(input, "/dev/pts/") || strings.HasPrefix(input, "/dev/tty") || input == "/dev/console")
}
