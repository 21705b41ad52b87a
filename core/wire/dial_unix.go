//go:build unix

package wire

import (
	"io"
	"os"
	"syscall"
)

// Dial connects to the app, and refuses a socket that another user is serving.
func Dial(socket string) (io.ReadWriteCloser, error) {
	syscall.ForkLock.RLock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	conn := os.NewFile(uintptr(fd), socket)
	err = WithAddress(socket, func(address string) error { return syscall.Connect(fd, &syscall.SockaddrUnix{Name: address}) })
	if err == nil {
		_, err = Peer(uintptr(fd))
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
