//go:build unix

package wrapper

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatekeeper/core/hold"
)

// shell is the agent's shell, as the line describes it.
type shell struct {
	entry hold.Entry
	// start is the program and its flags.
	start []string
	text  string
	// isCarried is set if text came in hold.CarrierVariable, as it then must again.
	isCarried bool
	// options are the letters of $-.
	options string
	// parameters are $0 and the rest.
	parameters []string
}

// parseShell reads the arguments that hold.Entry.Line gives.
func parseShell(args []string) (shell, error) {
	if len(args) < 10 {
		return shell{}, errors.New("its wrapper was started wrongly")
	}
	s := shell{entry: hold.Entry{Hook: args[0], Socket: args[2], Token: args[3], Session: args[4]}, parameters: args[9:]}
	options, bashOptions, _ := strings.Cut(args[5], ":")
	s.options = options
	bash, bashText, zshText := args[6], args[7], args[8]
	switch {
	case bashText != "" && zshText == "" && bash != "":
		s.text, s.start = bashText, []string{bash}
		if !strings.Contains(options, "i") {
			s.start = append(s.start, "--norc") // or it would read .bashrc when its input is a socket
		}
		if slices.Contains(strings.Split(bashOptions, ":"), "login_shell") {
			s.start = append(s.start, "-l")
		}
		s.start = append(s.start, flags(options, "i")...)
	case zshText != "" && bashText == "":
		s.text, s.start = zshText, append([]string{findZsh(s.parameters[0])}, flags(options, "fil")...)
	default:
		return shell{}, errors.New("only `bash -c` and `zsh -c` can be held")
	}
	if s.text == hold.CarrierText {
		s.text, s.isCarried = os.Getenv(hold.CarrierVariable), true
	}
	if s.textWith("") == s.text {
		return shell{}, errors.New("the line that holds it is not in the shell's own text")
	}
	return s, nil
}

// flags gives those of the wanted options that are set.
func flags(options, wanted string) []string {
	var set []string
	for _, letter := range wanted {
		if strings.ContainsRune(options, letter) {
			set = append(set, "-"+string(letter))
		}
	}
	return set
}

// findZsh finds the program from $0, which is its name unless the agent gave another.
func findZsh(name string) string {
	if filepath.IsAbs(name) && strings.HasPrefix(filepath.Base(name), "zsh") {
		return name
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		path := filepath.Join(folder, "zsh")
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return "/bin/zsh"
}

func (s shell) textWith(replacement string) string {
	return strings.NewReplacer(s.entry.SessionLine(), replacement, s.entry.PlainLine(), replacement, s.entry.Line(), replacement).Replace(s.text)
}

// command starts the shell again, if the variables in set are added. Variables are also dropped where the line stood,
// since a profile may have set them anew.
func (s shell) command(drop []string) (command, set []string) {
	steps := []string{":"}
	if names := slices.DeleteFunc(slices.Clone(drop), isNoName); len(names) > 0 {
		steps = append(steps, "unset -v "+strings.Join(names, " "))
	}
	if options := flags(s.options, "eux"); len(options) > 0 {
		steps = append(steps, "set "+strings.Join(options, " "))
	}
	text := s.textWith("{ " + strings.Join(steps, "; ") + "; }")
	if s.isCarried {
		text, set = hold.CarrierText, []string{hold.CarrierVariable + "=" + text}
	}
	return slices.Concat(s.start, []string{"-c", text}, s.parameters), set
}

func isNoName(name string) bool {
	const digits, letters = "0123456789", "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return name == "" || strings.Trim(name, digits+letters) != "" || strings.Contains(digits, name[:1])
}

func environmentFor(plan *hold.Plan) []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		isSetAnew := slices.ContainsFunc(plan.Set, func(set string) bool { return strings.HasPrefix(set, name+"=") })
		return isSetAnew || slices.Contains(plan.Drop, name)
	})
	return append(kept, plan.Set...)
}
