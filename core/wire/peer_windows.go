package wire

import (
	"errors"
	"net"
	"unsafe"

	"golang.org/x/sys/windows"
)

// getPeerPID is SIO_AF_UNIX_GETPEERPID from afunix.h.
const getPeerPID = 0x58000100

// Peer returns the process at the other end of a socket, which must run as this user.
func Peer(fd uintptr) (int, error) {
	var pid, size uint32
	if err := windows.WSAIoctl(windows.Handle(fd), getPeerPID, nil, 0, (*byte)(unsafe.Pointer(&pid)), 4, &size, nil, 0); err != nil {
		return 0, err
	}
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return 0, err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var token windows.Token
	if err := windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token); err != nil {
		return 0, err
	}
	defer func() { _ = token.Close() }()
	theirs, theirErr := token.GetTokenUser()
	ours, ourErr := windows.GetCurrentProcessToken().GetTokenUser()
	if err := errors.Join(theirErr, ourErr); err != nil {
		return 0, err
	}
	if !theirs.User.Sid.Equals(ours.User.Sid) {
		return 0, ErrStranger
	}
	return int(pid), nil
}

// Dial connects to the app, and refuses a socket that another user is serving.
func Dial(socket string) (Conn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return nil, err
	}
	if _, err := PeerOf(conn); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
