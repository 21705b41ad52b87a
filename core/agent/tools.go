package agent

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"gatekeeper/core/call"
	"gatekeeper/core/mcptool"
)

// tool is one of an agent's own tools. Its act is nil when the arguments are not as expected.
type tool struct {
	act    func(input object) call.Act
	schema string
}

// requiring declares the arguments that must be there, as strings.
func (t tool) requiring(names ...string) tool {
	var required, properties []string
	for _, name := range names {
		required, properties = append(required, fmt.Sprintf("%q", name)), append(properties, fmt.Sprintf(`%q: {"type": "string"}`, name))
	}
	t.schema = fmt.Sprintf(`{"required": [%s], "properties": {%s}}`, strings.Join(required, ", "), strings.Join(properties, ", "))
	return t
}

// on makes a tool whose act needs one argument. Spellings have spaces between them.
func on(spellings string, act func(argument string, input object) call.Act) tool {
	return tool{act: func(input object) call.Act {
		if argument, ok := input.one(spellings); ok {
			return act(argument, input)
		}
		return nil
	}}
}

func shell(dirSpellings string) tool {
	return on("command", func(command string, input object) call.Act {
		dir, ok := input.one(dirSpellings)
		if !ok && input.first(strings.Fields(dirSpellings)...) != "" {
			return nil
		}
		return call.Shell{Command: command, Dir: ownDir(dir)}
	})
}

func ownDir(dir string) string {
	if dir == "." {
		return ""
	}
	return dir
}

// program makes a tool that does what a program would with one argument.
func program(spellings string, argv ...string) tool {
	return on(spellings, func(argument string, _ object) call.Act {
		return call.Program{Argv: append(argv[:len(argv):len(argv)], argument)}
	})
}

func read(path string) tool {
	return on(path, func(path string, _ object) call.Act { return call.Read{Path: path} })
}

func write(path, content string) tool {
	return on(path, func(path string, input object) call.Act {
		if text, ok := input.one(content); ok {
			return call.Write{Path: path, Content: text}
		}
		return nil
	})
}

// edit makes a tool that changes part of a file. If the parts are not where expected, the result is unknown.
func edit(path, old, updated string) tool {
	return on(path, func(path string, input object) call.Act {
		act, items := call.Edit{Path: path}, field[[]object](input, "edits")
		if items == nil {
			items = []object{input}
		}
		for _, item := range items {
			before, hasOld := item.one(old)
			after, hasNew := item.one(updated)
			if !hasOld || !hasNew {
				return call.Edit{Path: path}
			}
			act.Replacements = append(act.Replacements, call.Replacement{Old: before, New: after, All: field[bool](item, "replace_all") || field[bool](item, "allow_multiple")})
		}
		return act
	})
}

func patch(spellings string) tool {
	return on(spellings, func(text string, _ object) call.Act { return call.Patch{Text: text} })
}

// search spells out the ripgrep command behind a search tool.
func search(printsLines func(object) bool) tool {
	return on("pattern query regex", func(pattern string, input object) call.Act {
		path, ok := input.one("path file_path dir_path")
		if !ok && input.first("path", "file_path", "dir_path") != "" {
			return nil
		}
		argv := []string{"rg", "--hidden", "--ignore-case", "-e", pattern}
		if !printsLines(input) {
			argv = append(argv, "--count")
		}
		if field[bool](input, "no_ignore") || field[bool](input, "includeIgnoredFiles") {
			argv = append(argv, "--no-ignore")
		}
		for glob := range strings.FieldsSeq(input.first("glob", "include_pattern", "includePattern", "file_pattern")) {
			argv = append(argv, "--glob", glob)
		}
		return call.Program{Argv: append(argv, "--", cmp.Or(path, "."))}
	})
}

func always(object) bool { return true }

var webAddress = regexp.MustCompile(`\b[a-z]+://[^\s"]+`)

// fetch is a tool that gets pages or searches the web. Its addresses may be anywhere in its arguments.
var fetch = tool{act: func(input object) call.Act {
	sent := strings.Join(call.Strings(input.encode()), "\n")
	acts := call.Several{}
	for _, address := range webAddress.FindAllString(sent, 50) {
		acts = append(acts, call.Fetch{URL: address, Query: sent})
	}
	switch len(acts) {
	case 0:
		return call.Fetch{URL: input.text("url"), Query: sent}
	case 1:
		return acts[0]
	}
	return acts
}}

// toolSet gathers tools, with those named in internal staying inside the agent. Later sets win.
func toolSet(internal string, sets ...map[string]tool) map[string]tool {
	all := map[string]tool{}
	for name := range strings.FieldsSeq(internal) {
		all[name] = tool{act: func(input object) call.Act { return call.Internal{Prompt: input.first("prompt", "message")} }}
	}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// ownMCPName matches the names that agents give the tools of `gatekeeper mcp`.
var ownMCPName = regexp.MustCompile(`^(?:mcp__gatekeeper__|mcp_gatekeeper_|gatekeeper-)(\w+)$`)

func ownMCPTool(name string) (tool, bool) {
	match := ownMCPName.FindStringSubmatch(name)
	return tool{act: func(input object) call.Act { return mcptool.Act(match[1], input.encode()) }}, match != nil
}
