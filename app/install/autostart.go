package install

import (
	"fmt"
	"html"
	"os"
	"runtime"
	"strings"

	"gatekeeper/app/places"
)

func autostartEntry(program string) string {
	switch runtime.GOOS {
	case "darwin":
		return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key><array><string>%s</string><string>run</string><string>--background</string></array>
  <key>RunAtLoad</key><true/>
</dict></plist>
`, places.AppID, html.EscapeString(program))
	case "windows":
		return `@start "" /b "` + strings.ReplaceAll(program, "%", "%%") + "\" run --background\r\n"
	}
	// The Desktop Entry format undoes backslashes twice: once for the value and once for the quotes.
	quoted := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", "$", `\\$`, "%", "%%", "\n", `\n`).Replace(program)
	return "[Desktop Entry]\nType=Application\nName=Gatekeeper\nIcon=" + places.AppID + "\nExec=\"" + quoted + "\" run --background\n"
}

// StartsAtLogin reports whether the app is set to start at login.
func StartsAtLogin(p places.Places) bool {
	_, err := os.Stat(p.Autostart())
	return err == nil
}

// SetStartAtLogin adds or removes the app's start-up entry.
func SetStartAtLogin(p places.Places, on bool) error {
	change := Change{Path: p.Autostart()}
	if on {
		change.After = []byte(autostartEntry(p.Program))
	} else if !StartsAtLogin(p) {
		return nil
	}
	return change.Apply()
}
