package secret

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
)

func TestScrubLearnsFromTheSourceLine(t *testing.T) {
	for _, c := range []struct{ line, message, want string }{
		{"password: !hunter two", "the YAML tag !hunter means nothing", "the YAML tag (hidden) means nothing"},
		{"password: *hunter.2", "unknown anchor 'hunter' referenced", "unknown anchor '(hidden)' referenced"},
		{"password:hunter", `config must be a map, but is "password:hunter"`, `config must be a map, but is "password:(hidden)"`},
		{"{password: a,hunter, size: 1}", `unknown field "hunter"`, `unknown field "(hidden)"`},
		{"{password: hunter, size: big}", `size must be an integer, but is "big"`, `size must be an integer, but is "big"`},
		{"size: 1", "cannot reach amqp://a:hunter@b", "cannot reach amqp://a:(hidden)@b"},
	} {
		d := diag.New(diag.Input, diag.Pos{File: "tenants/a.yaml", Line: 1}, "%s", c.message)
		got := (*Values)(nil).Scrub(diag.List{d}, fstest.MapFS{d.File: {Data: []byte(c.line)}})[0]
		if got.Message != c.want || strings.Contains(fmt.Sprintf("%#v", got), "hunter") {
			t.Errorf("%s: got %#v, want %s", c.line, got, c.want)
		}
	}
}

func TestScrubHidesTheValueOfASecretField(t *testing.T) {
	d := diag.New(diag.Config, diag.Pos{}, "it must be at least 17, but is %s", diag.Value("7"))
	d.Field = fieldpath.Of("password")
	if got := (*Values)(nil).Scrub(diag.List{d}, nil)[0]; got.Message != "it must be at least 17, but is (hidden)" {
		t.Errorf("got %s", got.Message)
	}
}

// A text field that is added to Diagnostic must be scrubbed, or be listed here.
func TestScrubReachesEveryText(t *testing.T) {
	const token = "hunter-2"
	d := diag.Diagnostic{Pos: diag.Pos{File: "a", Line: 1}, Field: fieldpath.Of(token)}.WithNote(token)
	for field, value := range reflect.ValueOf(&d).Elem().Fields() {
		if value.Kind() == reflect.String && !slices.Contains([]string{"Severity", "Code", "Kind", "Policy", "Fleet", "FleetDir"}, field.Name) {
			value.SetString(token)
		}
	}
	original := diag.List{d}
	got := (*Values)(nil).With(token).Scrub(original, fstest.MapFS{"a": {Data: []byte("a: " + token)}})[0]
	if text := fmt.Sprintf("%#v", got); strings.Contains(text, token) || !got.HideLine {
		t.Errorf("got %s", text)
	}
	if original[0].Notes[0].Text != token || original[0].Field[0].Key != token {
		t.Error("the original, which other tenants may share, was changed")
	}
}

func TestALongValueIsShortenedAfterItsSecretIsHidden(t *testing.T) {
	start := strings.Repeat("a", 65)
	d := diag.New(diag.Config, diag.Pos{}, "%s is invalid", diag.Value(`"`+start+`hunter2 more"`))
	if got := (*Values)(nil).With("hunter2").Scrub(diag.List{d}, nil)[0]; got.Message != `"`+start+`(hidd..." is invalid` {
		t.Errorf("got %s", got.Message)
	}
}

func TestASecretInOneLineOfJSONHidesNoOtherFieldOrValue(t *testing.T) {
	const line = `{"secret":{"user":"hunter22"},"stringData":{"a.json":"hunter33"},"updateStrategy":{"type":"Never"}}`
	for _, c := range []struct{ key, value, want string }{
		{"type", `"Never"`, `type "Never" is wrong`},
		{"a.json", `"hunter33"`, `a.json "(hidden)" is wrong`},
		{"user", `"hunter22"`, `user "(hidden)" is wrong`},
	} {
		d := diag.New(diag.APIInvalid, diag.Pos{File: "a.json", Line: 1}, "%s %s is wrong", c.key, diag.Value(c.value))
		d.Field = fieldpath.Of(c.key)
		got := (*Values)(nil).Scrub(diag.List{d}, Files{"a.json": []byte(line)})[0]
		if got.Message != c.want || !got.Field.Equal(d.Field) {
			t.Errorf("got %s at %s, want %s", got.Message, got.Field, c.want)
		}
	}
}

func TestTheKeyOfAPayloadInBracesStaysVisible(t *testing.T) {
	d := diag.New(diag.UnstableOutput, diag.Pos{File: "a.yaml", Line: 1}, "stringData.password differs")
	d.Field = fieldpath.Of("stringData", "password")
	got := (*Values)(nil).Scrub(diag.List{d}, Files{"a.yaml": []byte("stringData: {password: {{ randAlphaNum 8 }}x}")})[0]
	if got.Message != d.Message || !got.HideLine {
		t.Errorf("got %#v", got)
	}
}
