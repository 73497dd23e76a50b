package manifest

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	yaml2 "go.yaml.in/yaml/v2"
)

// AmbiguousKeyHint says how to mend what CheckKeys reports.
const AmbiguousKeyHint = "keep one of the two keys, or quote both if they are meant to differ"

// CheckKeys refuses two keys of a map that differ in YAML but not in JSON, such as 80 and "80", or
// yes and "true". The library that Helm and kubectl use keeps either value, at random. read is
// what that library gave for the text.
func CheckKeys(text []byte, read any) error {
	if !mayHaveTypedKey(read) { // which saves a second parse of nearly every text
		return nil
	}
	var typed any
	if err := yaml2.Unmarshal(text, &typed); err != nil {
		return err
	}
	if keys := ambiguousKeys(typed); len(keys) > 0 {
		return fmt.Errorf("two keys of one map are both read as %q, so either value could be used", slices.Min(keys))
	}
	return nil
}

// mayHaveTypedKey reports whether a key could have been a boolean or a number.
func mayHaveTypedKey(value any) bool {
	if fields, ok := value.(Map); ok {
		for key, field := range fields {
			if key == "true" || key == "false" || key != "" && key[0] >= '-' && key[0] <= '9' || mayHaveTypedKey(field) {
				return true
			}
		}
	}
	return slices.ContainsFunc(Items(value), mayHaveTypedKey)
}

func ambiguousKeys(value any) (keys []string) {
	for _, item := range Items(value) {
		keys = append(keys, ambiguousKeys(item)...)
	}
	fields, _ := value.(map[any]any)
	byText := make(map[string]any, len(fields))
	for key, field := range fields {
		text := keyText(key)
		if other, taken := byText[text]; taken && !reflect.DeepEqual(other, field) {
			keys = append(keys, text)
		}
		byText[text], keys = field, append(keys, ambiguousKeys(field)...)
	}
	return keys
}

var specialFloats = map[string]string{"+Inf": ".inf", "-Inf": "-.inf", "NaN": ".nan"}

// keyText is the key that the library writes in JSON.
func keyText(key any) string {
	number, isFloat := key.(float64)
	if !isFloat {
		return fmt.Sprint(key)
	}
	text := strconv.FormatFloat(number, 'g', -1, 32)
	return cmp.Or(specialFloats[text], text)
}
