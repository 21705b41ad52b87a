package install

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func TestWindowsCommandLines(t *testing.T) {
	for program, want := range map[string]string{
		`C:\tools\gatekeeper-hook.exe`:         `C:/tools/gatekeeper-hook.exe bob`,
		`C:\Program Files\gatekeeper-hook.exe`: `"C:/Program Files/gatekeeper-hook.exe" bob`,
	} {
		if line := commandLine("windows", []string{program, "bob"}); line != want || !ourProgram.MatchString(line) {
			t.Errorf("got %s, want %s and to know it again", line, want)
		}
	}
}

func TestLoginEntriesOfOtherSystems(t *testing.T) {
	command := []string{"/Apps/R&D <1>/gatekeeper", "run"}
	var plist struct {
		Words []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal([]byte(autostartEntry("darwin", command)), &plist); err != nil || !slices.Equal(plist.Words, command) {
		t.Error(plist.Words, err)
	}
	if entry := autostartEntry("windows", []string{`C:\100% mine\gatekeeper.exe`, "run"}); !strings.HasSuffix(entry, `"C:/100%% mine/gatekeeper.exe" run`+"\r\n") {
		t.Error(entry)
	}
}
