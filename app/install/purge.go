package install

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"gatekeeper/app/places"
)

// DeleteFolders deletes the app's settings and state, and what the window library keeps under its name.
func DeleteFolders(p places.Places) error {
	library := filepath.Join(p.ConfigBase, "fyne")
	if runtime.GOOS == "darwin" {
		library = filepath.Join(p.Home, "Library", "Preferences", "fyne")
	}
	err := errors.Join(os.RemoveAll(p.State), os.RemoveAll(p.Config), os.RemoveAll(filepath.Join(library, places.AppID)))
	_ = syscall.Rmdir(library) // other apps may use it
	return err
}
