package agent

import (
	"bytes"
	"encoding/json"
	"strings"
)

// object is a JSON object. Unlike a struct it matches keys exactly, as agents do,
// so "Command" cannot stand in for the "command" that runs.
type object map[string]json.RawMessage

// fields is an object that is being written.
type fields map[string]any

func field[T string | bool | []string | []object](o object, key string) T {
	var result T
	if raw := o[key]; raw != nil {
		_ = json.Unmarshal(raw, &result) // a wrong type reads as absent, which makes the tool unknown
	}
	return result
}

func (o object) text(key string) string { return field[string](o, key) }

// first returns the first of the keys that holds any text.
func (o object) first(keys ...string) string {
	for _, key := range keys {
		if text := o.text(key); text != "" {
			return text
		}
	}
	return ""
}

// one returns an argument that has several spellings. It fails if there is none, or if two
// disagree: the agent would use one, and the gate might judge the other.
func (o object) one(spellings string) (string, bool) {
	found, ok := "", false
	for key := range strings.FieldsSeq(spellings) {
		if raw := o[key]; raw != nil && string(raw) != "null" {
			if raw[0] != '"' || (ok && o.text(key) != found) {
				return "", false
			}
			found, ok = o.text(key), true
		}
	}
	return found, ok
}

// arguments returns a tool's arguments, which may come as an object, as a string holding one, or as a bare patch.
func (o object) arguments(keys ...string) object {
	for _, key := range keys {
		raw := []byte(o[key])
		if len(raw) > 0 && raw[0] == '"' {
			if raw = []byte(o.text(key)); bytes.Contains(raw, []byte("*** Begin Patch")) && !json.Valid(raw) {
				return object{"input": o[key]}
			}
		}
		var input object
		if json.Unmarshal(raw, &input) == nil {
			return input
		}
	}
	return nil
}

// encode writes the object with sorted keys, so that one call reads the same in each of its events.
func (o object) encode() json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(o) // its values have just been parsed
	return bytes.TrimSpace(out.Bytes())
}

func (o object) set(key, text string) { o[key], _ = json.Marshal(text) } // a string always encodes
