package settings

import (
	"encoding"
	"reflect"
	"slices"
	"strconv"
)

// readNames puts every string that has an UnmarshalText through it, unless it is still as in
// unset. The TOML library stores such strings unchecked, so a misspelt "deny" would deny nothing.
func readNames(value, unset reflect.Value, path ...string) *problem {
	element := func(v reflect.Value, step string) *problem {
		return readNames(v, reflect.Zero(v.Type()), append(slices.Clip(path), step)...)
	}
	switch value.Kind() {
	case reflect.String:
		if named, ok := value.Addr().Interface().(encoding.TextUnmarshaler); ok && !value.Equal(unset) {
			if err := named.UnmarshalText([]byte(value.String())); err != nil {
				return &problem{path, err}
			}
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if key := value.Type().Field(i).Tag.Get("toml"); key != "" && key != "-" {
				if found := readNames(value.Field(i), unset.Field(i), append(slices.Clip(path), key)...); found != nil {
					return found
				}
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			if found := element(value.Index(i), strconv.Itoa(i)); found != nil {
				return found
			}
		}
	case reflect.Map:
		for _, key := range value.MapKeys() {
			name, entry := reflect.New(key.Type()).Elem(), reflect.New(value.Type().Elem()).Elem()
			name.Set(key)
			entry.Set(value.MapIndex(key))
			for _, part := range []reflect.Value{name, entry} {
				if found := element(part, key.String()); found != nil {
					return found
				}
			}
			value.SetMapIndex(key, entry)
		}
	default:
	}
	return nil
}
