//go:build !cgo

package main

import "gatekeeper/app/daemon"

// The build for servers and containers has no windows, and so needs no system library.
var desktopOrNil daemon.Desktop
