//go:build cgo

package main

import "gatekeeper/app/desktop"

var desktopOrNil = desktop.Run
