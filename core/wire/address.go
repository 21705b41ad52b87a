package wire

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// SocketName is the socket's name in the state folder.
const SocketName = "gatekeeper.sock"

// StateDir returns the folder that holds the socket and everything else that the app writes.
func StateDir() (string, error) {
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "gatekeeper"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", "gatekeeper", "state"), nil
	case "windows":
		return filepath.Join(home, "AppData", "Local", "gatekeeper"), nil
	}
	return filepath.Join(home, ".local", "state", "gatekeeper"), nil
}

// ErrStranger is returned when the other end of the socket belongs to another user.
var ErrStranger = errors.New("the socket belongs to another user")

// PeerOf is Peer for an open connection.
func PeerOf(conn syscall.Conn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(fd uintptr) { pid, err = Peer(fd) })
	return pid, errors.Join(controlErr, err)
}

// Conn is a connection to the app.
type Conn interface {
	io.ReadWriteCloser
	syscall.Conn
}

// maxAddress is the longest socket path that every system takes.
const maxAddress = 103

// WithAddress calls use with a name for the socket that the kernel accepts, however long its path.
func WithAddress(socket string, use func(address string) error) error {
	if len(socket) <= maxAddress || runtime.GOOS != "linux" {
		return use(socket)
	}
	dir, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	return use("/proc/self/fd/" + strconv.Itoa(int(dir.Fd())) + "/" + filepath.Base(socket))
}
