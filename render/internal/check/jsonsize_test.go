package check

import (
	"encoding/json"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

func TestJSONSizeIsThatOfTheEncoding(t *testing.T) {
	for _, value := range []any{
		manifest.Map{}, []any{}, "a\"b\\c\n", "<é>\t\u2028\xff",
		manifest.Map{"a": []any{int64(1), 2.5, nil, true, []any{}}, "b\n": manifest.Map{"c": ""}},
	} {
		if want, _ := json.Marshal(value); jsonSize(value) != len(want) {
			t.Errorf("%s: got %d, want %d", want, jsonSize(value), len(want))
		}
	}
}
