package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"gatekeeper/core/text"
)

// jsonEditor places values in a JSON file without disturbing the rest of its text.
type jsonEditor []placement

// placement is a value and where it goes.
type placement struct {
	path  []string
	value json.RawMessage
	// inList appends the value to the list at path. Otherwise it becomes the value there.
	inList bool
}

func marshal[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // our own entries always encode
	return bytes.TrimSpace(out.Bytes())
}

func parseJSON(source []byte) (*hujson.Value, error) {
	if len(bytes.TrimSpace(source)) == 0 {
		source = []byte("{}\n")
	}
	// Agents read strict JSON, and would ignore our hooks along with a file that is not.
	if wrong, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(source, new(json.RawMessage))); ok {
		return nil, fmt.Errorf("line %d: %w", text.LineAt(source, int(wrong.Offset)-1), wrong)
	}
	root, err := hujson.Parse(slices.Clone(source))
	if _, isObject := root.Value.(*hujson.Object); err == nil && !isObject {
		err = errors.New("line 1: it does not hold a JSON object")
	}
	return &root, err
}

func sameJSON(a, b []byte) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}

func (e jsonEditor) add(source []byte) ([]byte, error) {
	root, err := parseJSON(source)
	if err != nil {
		return nil, err
	}
	prune(root, func(node *hujson.Value) bool {
		return slices.ContainsFunc(e, func(p placement) bool { return sameJSON(p.value, node.Pack()) })
	})
	style := styleOf(source, root)
	for _, p := range e {
		if err := style.place(root, p, 0); err != nil {
			return nil, fmt.Errorf("line %d: %w", text.LineAt(source, err.offset), err)
		}
	}
	return root.Pack(), nil
}

func (jsonEditor) remove(source []byte) ([]byte, error) {
	root, err := parseJSON(source)
	if err != nil || len(bytes.TrimSpace(source)) == 0 {
		return source, err
	}
	prune(root, func(*hujson.Value) bool { return false })
	return root.Pack(), nil
}

func member(object *hujson.Object, name string) *hujson.Value {
	for i := range slices.Backward(object.Members) { // of two with one name, the last counts
		if object.Members[i].Name.Value.(hujson.Literal).String() == name {
			return &object.Members[i].Value
		}
	}
	return nil
}

// ourProgram matches a command line that starts with one of our programs, wherever it is installed.
var ourProgram = regexp.MustCompile(`^(?:'[^']*(?:'\\''[^']*)*[/\\]|"[^"]*[/\\]|(?:[A-Za-z]:|/)[^|;&]*[/\\])?gatekeeper(?:-hook)?(?:\.exe)?['"]?(?: |$)`)

func isOurs(node *hujson.Value) bool {
	object, ok := node.Value.(*hujson.Object)
	return ok && slices.ContainsFunc([]string{"command", "bash"}, func(key string) bool {
		if command := member(object, key); command != nil {
			literal, _ := command.Value.(hujson.Literal)
			return ourProgram.MatchString(literal.String())
		}
		return false
	})
}

// prune takes out our entries, apart from those to keep, and whatever held nothing but them.
// It reports whether node itself should go.
func prune(node *hujson.Value, keep func(*hujson.Value) bool) bool {
	if keep(node) {
		return false
	}
	if isOurs(node) {
		return true
	}
	var kept, before int
	switch container := node.Value.(type) {
	case *hujson.Object:
		before = len(container.Members)
		container.Members = slices.DeleteFunc(container.Members, func(m hujson.ObjectMember) bool { return prune(&m.Value, keep) })
		if kept = len(container.Members); kept > 0 && kept < before {
			container.Members[kept-1].Value.AfterExtra = nil // anything else here means a trailing comma
		} else if kept < before {
			container.AfterExtra = nil
		}
	case *hujson.Array:
		before = len(container.Elements)
		container.Elements = slices.DeleteFunc(container.Elements, func(element hujson.Value) bool { return prune(&element, keep) })
		if kept = len(container.Elements); kept > 0 && kept < before {
			container.Elements[kept-1].AfterExtra = nil
		}
	}
	return before > 0 && kept == 0
}

// style is how a file lays out its JSON. With no newline it is all on one line.
type style struct{ newline, indent string }

func styleOf(source []byte, root *hujson.Value) style {
	s := style{"\n", "  "}
	if bytes.Contains(source, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	if members := root.Value.(*hujson.Object).Members; len(members) > 0 {
		lead := string(members[0].Name.BeforeExtra)
		if !strings.Contains(lead, "\n") {
			return style{}
		}
		s.indent = lead[strings.LastIndexByte(lead, '\n')+1:]
	}
	return s
}

func (s style) lead(depth int) hujson.Extra {
	return hujson.Extra(s.newline + strings.Repeat(s.indent, depth))
}

func (s style) render(value []byte, depth int) hujson.Value {
	if s.newline != "" {
		var indented bytes.Buffer
		_ = json.Indent(&indented, value, strings.Repeat(s.indent, depth), s.indent) // our own entries are valid
		value = bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte(s.newline))
	}
	rendered, _ := hujson.Parse(value)
	return rendered
}

type wrongType struct {
	key    string
	offset int
}

func (w *wrongType) Error() string {
	return fmt.Sprintf("%q does not have the type that the agent expects", w.key)
}

func (s style) place(node *hujson.Value, p placement, depth int) *wrongType {
	object, isObject := node.Value.(*hujson.Object)
	list, isList := node.Value.(*hujson.Array)
	switch {
	case depth == len(p.path) && !p.inList:
		if !sameJSON(node.Pack(), p.value) {
			node.Value = s.render(p.value, depth).Value
		}
		return nil
	case depth == len(p.path) && isList:
		if slices.ContainsFunc(list.Elements, func(element hujson.Value) bool { return sameJSON(element.Pack(), p.value) }) {
			return nil
		}
		if len(list.Elements) == 0 {
			list.AfterExtra = s.lead(depth)
		}
		list.Elements = append(list.Elements, hujson.Value{BeforeExtra: s.lead(depth + 1), Value: s.render(p.value, depth+1).Value})
		return nil
	case depth == len(p.path) || !isObject:
		return &wrongType{strings.Join(p.path[:depth], "."), node.StartOffset}
	}
	if member(object, p.path[depth]) == nil {
		child := hujson.Value{Value: &hujson.Object{}}
		if depth == len(p.path)-1 && p.inList {
			child.Value = &hujson.Array{}
		}
		if s.newline != "" {
			child.BeforeExtra = hujson.Extra(" ")
		}
		if len(object.Members) == 0 {
			object.AfterExtra = s.lead(depth)
		}
		object.Members = append(object.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: s.lead(depth + 1), Value: hujson.String(p.path[depth])}, Value: child})
	}
	return s.place(member(object, p.path[depth]), p, depth+1)
}
