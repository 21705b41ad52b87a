//go:build cgo

package desktop

import (
	"runtime"

	"gatekeeper/app/places"
)

// hasTrayHost reports whether anything shows tray icons. Stock GNOME does not.
func hasTrayHost() bool {
	return runtime.GOOS != "linux" || places.BusHas("org.kde.StatusNotifierWatcher")
}
