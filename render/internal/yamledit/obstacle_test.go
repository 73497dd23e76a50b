package yamledit

import (
	"errors"
	"strings"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

func TestARefusalNamesItsCauseAndLine(t *testing.T) {
	const text = "base: &base\n  a: 1\ncopy: *base\nmerged:\n  <<: *base\nouter:\n  inner: &x 1\nother: *x\n"
	for _, c := range []struct {
		path, cause string
		line        int
	}{
		{"base.a", "the anchor &base shares it", 1},
		{"copy.a", "a part of the alias *base", 3},
		{"merged.a", "<< merges values", 5},
		{"outer", "the anchor &x inside it", 7},
	} {
		d, err := Open("a.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		findings, _ := errors.AsType[diag.List](d.Unset(fieldpath.Parse(c.path)))
		if len(findings) != 1 || findings[0].Line != c.line || !strings.Contains(findings[0].Message, c.cause) {
			t.Errorf("%s: got %v, want %q on line %d", c.path, findings, c.cause, c.line)
		}
	}
}

func TestANewLineKeepsMixedLineEnds(t *testing.T) {
	d, err := Open("a.yaml", []byte("a: 1\r\nb:\n  c: 1\nd: 1\r\n"))
	if err == nil {
		err = d.Set(fieldpath.Of("b", "e"), &node.Node{Value: "x"})
	}
	if want := "a: 1\r\nb:\n  c: 1\n  e: x\nd: 1\r\n"; err != nil || string(d.Bytes()) != want {
		t.Errorf("got %q and %v, want %q", d.Bytes(), err, want)
	}
}
