//go:build unix

package wire

import (
	"os"
	"syscall"
)

// Dial connects to the app, and refuses a socket that another user is serving.
func Dial(socket string) (Conn, error) {
	syscall.ForkLock.RLock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	conn := connection{os.NewFile(uintptr(fd), socket), fd}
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

type connection struct {
	*os.File
	fd int
}

// Close also ends a read that is under way, which closing a blocking descriptor would not.
func (c connection) Close() error {
	_ = syscall.Shutdown(c.fd, syscall.SHUT_RDWR) // it may never have connected
	return c.File.Close()
}
