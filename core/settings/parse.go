package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"gatekeeper/core/programs"
	"gatekeeper/core/text"
	"gatekeeper/core/validate"
)

// Parse reads a settings file. Its errors name the line.
func Parse(saved []byte) (*Settings, error) {
	source, err := text.Decode(saved)
	if err != nil {
		return nil, err
	}
	s := defaults()
	err = toml.NewDecoder(bytes.NewReader(source)).DisallowUnknownFields().Decode(s)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("line %d: there is no setting %s", line, strings.Join(unknown.Errors[0].Key(), "."))
	} else if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		return nil, fmt.Errorf("line %d: %s", line, strings.TrimPrefix(wrong.Error(), "toml: "))
	} else if err != nil {
		return nil, err
	}
	if problem := s.prepare(); problem != nil {
		return nil, fmt.Errorf("line %d: %w", text.LineAt(source, nthIndex(source, problem.near, problem.occurrence)), problem.err)
	}
	return s, nil
}

// problem is a fault in a value that parsed, and the text by which to find its line.
type problem struct {
	near       string
	occurrence int
	err        error
}

func nthIndex(source []byte, part string, n int) int {
	offset := 0
	for line := range bytes.Lines(source) {
		if code, _, _ := bytes.Cut(line, []byte("#")); bytes.Contains(code, []byte(part)) {
			if n--; n < 0 {
				return offset
			}
		}
		offset += len(line)
	}
	return 0
}

func (s *Settings) prepare() *problem {
	if s.FormTimeout.Duration <= 0 || s.FormTimeout.Duration > MaxFormTimeout {
		return &problem{near: "form_timeout", err: errors.New("form_timeout must be above zero and at most 10m")}
	}
	const mostMiB, mostDays = 1 << 24, 36_500
	for key, limit := range map[string][2]int64{
		"max_file_mib": {s.Undo.MaxFileMiB, 1024}, "max_store_mib": {s.Undo.MaxStoreMiB, mostMiB}, "max_age_days": {s.Undo.MaxAgeDays, mostDays},
	} {
		if limit[0] < 1 || limit[0] > limit[1] {
			return &problem{near: key, err: fmt.Errorf("%s must be from 1 to %d", key, limit[1])}
		}
	}
	if s.Undo.MaxTime.Duration <= 0 || s.Undo.MaxTime.Duration > 5*time.Second {
		return &problem{near: "max_time", err: errors.New("max_time must be above zero and at most 5s")}
	}
	if key, err := s.Reviewer.Check(); err != nil {
		return &problem{near: key, err: err}
	}
	for i, rule := range s.Rules {
		if (rule.Command == "") == (rule.Tool == "") || rule.Action == "" {
			return &problem{"[[rule]]", i, errors.New("a rule needs an action, and either a command or a tool")}
		}
	}
	for i, row := range s.Programs {
		if err := row.Check(); err != nil {
			return &problem{"[[program]]", i, err}
		}
	}
	var err error
	if s.Table, err = programs.NewTable(s.Programs); err != nil {
		return &problem{near: "[[program]]", err: err}
	}
	s.Declared = validate.Tools{}
	for name, tool := range s.Tools {
		if tool.Schema == "" {
			continue
		}
		compiled, err := validate.Compile(map[string]json.RawMessage{name: []byte(tool.Schema)})
		if err != nil {
			return &problem{near: name, err: err}
		}
		s.Declared[name] = compiled[name]
	}
	return nil
}
