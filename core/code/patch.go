package code

import (
	"regexp"
	"strings"
)

// PatchedFile is one file that a patch touches.
type PatchedFile struct {
	Path string
	// Act is Appends for a targeted edit, Writes for a whole new file, or Deletes.
	Act Act
}

var patchHeader = regexp.MustCompile(`(?m)^--- "?([^\t\n"]+)[^\n]*\n\+\+\+ "?([^\t\n"]+)` +
	`|^(?:rename|copy) (?:from|to) (.+)|^\*\*\* (Add File|Update File|Delete File|Move to): (.+)`)

// ReadPatch lists the files in a unified diff or an apply_patch envelope.
// strip is how many leading folders to take off the names in a diff.
func ReadPatch(patch string, strip int) []PatchedFile {
	stripped := func(name string) string {
		parts := strings.SplitN(strings.TrimSpace(name), "/", strip+1)
		return parts[len(parts)-1]
	}
	var files []PatchedFile
	for _, match := range patchHeader.FindAllStringSubmatch(strings.ReplaceAll(patch, "\r\n", "\n"), -1) {
		switch before, after := match[1], match[2]; {
		case after == "/dev/null":
			files = append(files, PatchedFile{stripped(before), Deletes})
		case after != "":
			files = append(files, PatchedFile{stripped(after), Appends})
		case match[3] != "":
			files = append(files, PatchedFile{match[3], Appends})
		default:
			act := map[string]Act{"Add File": Writes, "Update File": Appends, "Delete File": Deletes, "Move to": Writes}[match[4]]
			files = append(files, PatchedFile{strings.TrimSpace(match[5]), act})
		}
	}
	return files
}
