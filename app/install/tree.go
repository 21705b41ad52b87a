package install

import (
	"slices"

	"github.com/tailscale/hujson"
)

func member(object *hujson.Object, name string) *hujson.Value {
	for i := range slices.Backward(object.Members) { // of two with one name, the last counts
		if textOf(&object.Members[i].Name) == name {
			return &object.Members[i].Value
		}
	}
	return nil
}

// find returns the value at a path of names, or nil.
func find(node *hujson.Value, path ...string) *hujson.Value {
	for _, name := range path {
		if node == nil {
			return nil
		}
		object, isObject := node.Value.(*hujson.Object)
		if !isObject {
			return nil
		}
		node = member(object, name)
	}
	return node
}

// textOf returns a string's text, or "" for anything else.
func textOf(node *hujson.Value) string {
	if node == nil || node.Value.Kind() != '"' {
		return ""
	}
	return node.Value.(hujson.Literal).String()
}

func isEmpty(node *hujson.Value) bool {
	return node != nil && (sameJSON(node.Pack(), []byte("{}")) || sameJSON(node.Pack(), []byte("[]")))
}

// sameValue treats two missing values as the same.
func sameValue(a, b *hujson.Value) bool {
	if a == nil || b == nil {
		return a == b
	}
	return sameJSON(a.Pack(), b.Pack())
}

// deleteMembers reports whether it took out the last of an object's members.
func deleteMembers(object *hujson.Object, goes func(name string, value *hujson.Value) bool) (emptied bool) {
	before := len(object.Members)
	object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool { return goes(textOf(&m.Name), &m.Value) })
	if kept := len(object.Members); kept > 0 {
		object.Members[kept-1].Value.AfterExtra = nil // anything else here means a trailing comma
		return false
	} else if before > 0 {
		object.AfterExtra = nil
	}
	return before > 0
}

// deletePath takes out a value and whatever held nothing else. It reports whether node is left empty.
func deletePath(node *hujson.Value, path []string) bool {
	object, isObject := node.Value.(*hujson.Object)
	return isObject && deleteMembers(object, func(name string, value *hujson.Value) bool {
		return name == path[0] && (len(path) == 1 || deletePath(value, path[1:]))
	})
}
