package yamledit

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// perform carries out "PATH=YAML", "OLD>NEW" or "-PATH".
func perform(d *Document, edit string) error {
	if at, text, isSet := strings.Cut(edit, "="); isSet {
		value, _ := node.ParseYAML([]byte(text), "")
		return d.Set(fieldpath.Parse(at), value)
	}
	if from, to, isMove := strings.Cut(edit, ">"); isMove {
		return d.Move(fieldpath.Parse(from), fieldpath.Parse(to))
	}
	return d.Unset(fieldpath.Parse(strings.TrimPrefix(edit, "-")))
}

var edits = []struct{ from, edit, want string }{
	{"# née\na:   'x'  # é\nb: 1\n", "a=it's", "# née\na:   'it''s'  # é\nb: 1\n"},
	{"a: x\n", `a="1.10"`, "a: \"1.10\"\n"},
	{"a: {b: x}\n", `a.b="y, z"`, "a: {b: \"y, z\"}\n"},
	{"a: # none yet\nb: 1\n", "a=2", "a: 2 # none yet\nb: 1\n"},
	{"a: # none yet\nb: 1\n", "a.c=2", "a: # none yet\n  c: 2\nb: 1\n"},
	{"a:\n    b: 1 # one\n\n# end\n", "a.c.d=2", "a:\n    b: 1 # one\n    c:\n        d: 2\n\n# end\n"},
	{"a: >- # folded\n  one\n  # two\nb: 1\n", "a=x", "a: x # folded\nb: 1\n"},
	{"a: &unused # list\n- x\n- y\nb: 1\n", "a=[z]", "a: [z] # list\nb: 1\n"},
	{"a:\n- b: 1\n- b: 2\n", "a[1].c=3", "a:\n- b: 1\n- b: 2\n  c: 3\n"},
	{"a: &v 1\nb: *v\n", "b=2", "a: &v 1\nb: 2\n"},
	{"a: &v {x: 1}\nb:\n  <<: *v\n", "b.x=2", "a: &v {x: 1}\nb:\n  <<: *v\n  x: 2\n"},
	{"---\n# only this\n", "a.b=1", "---\n# only this\na:\n  b: 1\n"},
	{"{}\n", "a.b=1", "{a: {b: 1}}\n"},
	{"{\n  \"a\": 1 # one\n}\n", "b=x", "{\n  \"a\": 1, # one\n  \"b\": x\n}\n"},
	{"x: 0\na: 1", "b=2", "x: 0\na: 1\nb: 2"},

	{"a:\n  b:\n    c: 1 # gone\nd: 1\n", "-a.b.c", "d: 1\n"},
	{"a: # stays\n  b: 1\nd: 1\n", "-a.b", "a: # stays\nd: 1\n"},
	{"a: {b: 1, c: 2} # stays\n", "-a.c", "a: {b: 1} # stays\n"},
	{"a: {b: 1, c: 2}\n", "-a.b", "a: {c: 2}\n"},
	{"a:\n- b: 1\n  c: 2\n", "-a[0].b", "a:\n- c: 2\n"},
	{"a:\nb: 1\n", "-a", "b: 1\n"},
	{"a: 1\n", "-b.c", "a: 1\n"},

	{"a:\n  'b':  1 # one\n  c: 2\n", "a.b>a.z", "a:\n  'z':  1 # one\n  c: 2\n"},
	{"a:\n  # why\n  b: | # one\n    text\nz: 1\n", "a.b>a.c.d", "a:\n  c:\n    # why\n    d: | # one\n      text\nz: 1\n"},
	{"a:\n  b: 'x'\n", "a.b>a.b.c", "a:\n  b:\n    c: 'x'\n"},
	{"a:\n  b:\n    c: 'x' # one\n", "a.b.c>a.b", "a:\n  b: 'x' # one\n"},
	{"a: {b: 1}\n", "a.b>a.c.d", "a: {c: {d: 1}}\n"},
}

func TestAnEditChangesNoOtherByte(t *testing.T) {
	encodings := []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)}
	for _, c := range edits {
		for _, saved := range encodings {
			for _, newline := range []string{"\n", "\r\n"} {
				save := func(text string) string {
					data, _ := saved.NewEncoder().String(strings.ReplaceAll(text, "\n", newline))
					return data
				}
				d, err := Open("a.yaml", []byte(save(c.from)))
				if err != nil {
					t.Fatal(err)
				}
				if err := perform(d, c.edit); err != nil || string(d.Bytes()) != save(c.want) {
					t.Fatalf("%s in %q, as %v with %q: got %q and %v", c.edit, c.from, saved, newline, d.text, err)
				}
			}
		}
	}
}

func TestAnUnsafeEditIsRefusedWithItsLine(t *testing.T) {
	for _, c := range []struct {
		from, edit string
		line       int
	}{
		{"x: 0\na: &v 1\nb: *v\n", "a=2", 2},
		{"a: &v {x: 1}\nb: *v\n", "b.y=2", 2},
		{"a: &v {x: 1}\nb: {<<: *v}\n", "a.y=2", 1},
		{"a: &v {x: 1}\nb: {<<: *v, x: 2}\n", "-b.x", 2},
		{"x: 0\na: null\n", "a.b=1", 2},
		{"x: 0\na: [1]\n", "a[1]=1", 2},
		{"x: 0\na: [1]\n", "-a[0]", 2},
		{"a: 1\nb: 2\n", "a>b", 2},
		{"a: {x: 1}\nb: 2 # would be lost\n", "b>a.b", 2},
	} {
		d, _ := Open("a.yaml", []byte(c.from))
		findings, _ := errors.AsType[diag.List](perform(d, c.edit))
		if len(findings) != 1 || findings[0].Line != c.line || string(d.Bytes()) != c.from {
			t.Errorf("%s in %q: got %v and %q", c.edit, c.from, findings, d.Bytes())
		}
	}
}

func FuzzEdit(f *testing.F) {
	for _, c := range edits {
		f.Add(c.from, c.edit)
	}
	f.Fuzz(func(t *testing.T, text, edit string) {
		d, err := Open("a.yaml", []byte(text))
		at, written, isSet := strings.Cut(edit, "=")
		if value, _ := node.ParseYAML([]byte(written), ""); err != nil || isSet && value == nil || strings.Trim(at, "-") == "" || strings.HasPrefix(at, ">") || strings.HasSuffix(at, ">") {
			return
		}
		if perform(d, edit) != nil && string(d.Bytes()) != text {
			t.Errorf("the refused edit %s changed %q to %q", edit, text, d.Bytes())
		}
	})
}
