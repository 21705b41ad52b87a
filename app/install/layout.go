package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// style is how a file lays out its JSON. With no newline it is all on one line.
type style struct{ newline, indent string }

func styleOf(source []byte, root *hujson.Value) style {
	s := style{"\n", "  "}
	if bytes.Contains(source, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	if members := root.Value.(*hujson.Object).Members; len(members) > 0 {
		lead := string(members[len(members)-1].Name.BeforeExtra)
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
		_ = json.Indent(&indented, bytes.TrimSpace(value), strings.Repeat(s.indent, depth), s.indent) // our own entries are valid
		value = bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte(s.newline))
	}
	rendered, _ := hujson.Parse(value)
	return rendered
}

// clash is a value that stands where one of ours must go.
type clash struct {
	problem string
	offset  int
}

func (s style) place(node *hujson.Value, p placement, depth int) *clash {
	object, isObject := node.Value.(*hujson.Object)
	list, isList := node.Value.(*hujson.Array)
	switch {
	case depth == len(p.path) && p.isServer() && isObject && len(object.Members) > 0:
		return s.updateServer(node, p)
	case depth == len(p.path) && !p.inList:
		if !sameJSON(node.Pack(), p.value) {
			node.Value = s.render(p.value, depth).Value
		}
		return nil
	case depth == len(p.path) && isList:
		if p.indexIn(list) >= 0 {
			return nil
		}
		if len(list.Elements) == 0 {
			list.AfterExtra = s.lead(depth)
		}
		list.Elements = append(list.Elements, hujson.Value{BeforeExtra: s.lead(depth + 1), Value: s.render(p.value, depth+1).Value})
		return nil
	case depth == len(p.path) || !isObject:
		return &clash{fmt.Sprintf("%q does not have the type that the agent expects", strings.Join(p.path[:depth], ".")), node.StartOffset}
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

// updateServer sets our keys in an MCP entry, and keeps those that the user or the agent has added.
func (s style) updateServer(node *hujson.Value, p placement) *clash {
	if !isOurServer(node) {
		return &clash{fmt.Sprintf("%q starts another program", strings.Join(p.path, ".")), node.StartOffset}
	}
	wanted, _ := hujson.Parse(p.value) // our own entries are valid
	for _, m := range wanted.Value.(*hujson.Object).Members {
		s.place(node, placement{path: slices.Concat(p.path, []string{textOf(&m.Name)}), value: m.Value.Pack()}, len(p.path))
	}
	return nil
}
