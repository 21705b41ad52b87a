package install

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gatekeeper/assets"
)

// modeEditor keeps our mode, between two comments, in Bob's list of custom modes.
type modeEditor struct{}

var (
	ourMode   = regexp.MustCompile(`(?ms)^[ \t]*# gatekeeper: start.*?# gatekeeper: end\r?\n`)
	modesList = regexp.MustCompile(`(?m)^customModes:[ \t]*(?:#.*)?\r?\n`)
	firstItem = regexp.MustCompile(`(?m)^([ \t]*)- `)
	emptyList = regexp.MustCompile(`(?m)^customModes:[ \t]*\[\][ \t]*`)
)

func (e modeEditor) add(source []byte) ([]byte, error) {
	var modes struct {
		CustomModes []struct{ Slug string } `yaml:"customModes"`
	}
	if err := yaml.Unmarshal(source, &modes); err != nil {
		return nil, err
	}
	source = emptyList.ReplaceAll(ourMode.ReplaceAll(source, nil), []byte("customModes:"))
	newline := "\n"
	if bytes.Contains(source, []byte("\r\n")) {
		newline = "\r\n"
	}
	if len(source) > 0 && !bytes.HasSuffix(source, []byte("\n")) {
		source = append(source, newline...)
	}
	if !modesList.Match(source) {
		source = append(source, "customModes:"+newline...)
	}
	at, indent := modesList.FindIndex(source)[1], "  "
	if item := firstItem.FindSubmatch(source[at:]); item != nil {
		indent = string(item[1])
	}
	block := indent + strings.ReplaceAll(strings.TrimSpace(assets.BobMode), "\n", newline+indent) + newline
	edited := slices.Concat(source[:at], []byte(block), source[at:])
	if yaml.Unmarshal(edited, &modes) != nil {
		return nil, errors.New("customModes is not written as a block list")
	}
	return edited, nil
}

func (modeEditor) remove(source []byte) ([]byte, error) { return ourMode.ReplaceAll(source, nil), nil }
