package yamledit

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// randomFile writes a file in a random style. It notes where each scalar is, so
// that the test knows which bytes may change without asking the editor.
type randomFile struct {
	*rand.Rand
	strings.Builder
	isJSON  bool
	newline string
	step    int
	count   int
	scalars []writtenScalar
	maps    []fieldpath.Path
}

type writtenScalar struct {
	at       fieldpath.Path
	from, to int
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (f *randomFile) comment() string {
	if f.count++; f.isJSON || f.IntN(3) > 0 {
		return ""
	}
	return fmt.Sprintf("  # note%d: é, \"x\" }", f.count)
}

func (f *randomFile) key(at fieldpath.Path) fieldpath.Path {
	f.count++
	name := fmt.Sprintf(pick(f.Rand, "k%d", "é%d", "a.b/c%d"), f.count)
	if f.isJSON {
		fmt.Fprintf(f, "%q:", name)
	} else {
		fmt.Fprintf(f, pick(f.Rand, "%s:", "%s:", "%q:", "'%s':", "%s :"), name)
	}
	return at.Key(name)
}

func (f *randomFile) scalar(at fieldpath.Path, more ...string) {
	choices := []string{"3", "true", "null", `"a # b"`, `"q\"}, "`, `""`, "[]", `[1, "]"]`}
	if !f.isJSON {
		choices = slices.Concat(choices, more, []string{"two words", "'it''s'", "http://x/#y", "!!str 5", "ünï"})
	}
	from := f.Len()
	f.WriteString(pick(f.Rand, choices...))
	f.scalars = append(f.scalars, writtenScalar{at, from, f.Len()})
}

func (f *randomFile) flow(at fieldpath.Path, indent string) {
	f.maps = append(f.maps, at)
	inner, spread, size := indent+strings.Repeat(" ", f.step), f.IntN(2) == 0, f.IntN(4)
	f.WriteString("{")
	for i := range size {
		if spread {
			f.WriteString(f.newline + inner)
		} else if i > 0 {
			f.WriteString(" ")
		}
		field := f.key(at)
		if f.WriteString(" "); len(at) < 3 && f.IntN(3) == 0 {
			f.flow(field, inner)
		} else {
			f.scalar(field)
		}
		if i < size-1 || !f.isJSON && f.IntN(4) == 0 {
			f.WriteString(",")
		}
		if spread {
			f.WriteString(f.comment())
		}
	}
	if spread {
		f.WriteString(f.newline + inner)
	}
	f.WriteString("}")
}

func (f *randomFile) block(at fieldpath.Path, indent string) {
	f.maps = append(f.maps, at)
	inner := indent + strings.Repeat(" ", f.step)
	for range 1 + f.IntN(3) {
		if comment := strings.TrimSpace(f.comment()); comment != "" {
			f.WriteString(pick(f.Rand, "", f.newline) + indent + comment + f.newline)
		}
		f.WriteString(indent)
		switch field, style := f.key(at), f.IntN(8); {
		case style < 2 && len(at) < 3:
			f.WriteString(f.comment() + f.newline)
			f.block(field, inner)
		case style == 2:
			f.WriteString(" ")
			f.flow(field, inner)
			f.WriteString(f.comment() + f.newline)
		case style == 3:
			from := f.Len()
			f.WriteString(pick(f.Rand, " |-", " >-", "") + f.newline + inner + "- one" + f.newline + f.newline + inner + "- 'two'")
			f.scalars = append(f.scalars, writtenScalar{field, from, f.Len()})
			f.WriteString(f.newline)
		default:
			f.WriteString(pick(f.Rand, " ", " ", "   ", f.newline+inner))
			f.scalar(field, "long"+f.newline+inner+"text", "a, b")
			f.WriteString(f.comment() + f.newline)
		}
	}
}

func newRandomFile(seed uint64) (f *randomFile, name, text string) {
	r := rand.New(rand.NewPCG(seed, 1))
	f = &randomFile{Rand: r, isJSON: r.IntN(5) == 0, newline: pick(r, "\n", "\r\n"), step: 1 + r.IntN(4)}
	if f.isJSON {
		f.flow(nil, "")
		return f, "a.json", f.String()
	}
	f.WriteString(pick(r, "", "---"+f.newline))
	if r.IntN(8) == 0 {
		f.flow(nil, "")
	} else {
		f.block(nil, "")
	}
	return f, "a.yaml", strings.TrimSuffix(f.String(), pick(r, "", f.newline))
}

// dataOf uses the parser of Helm and kubectl, which the editor does not.
func dataOf(t *testing.T, name, text string) manifest.Map {
	t.Helper()
	data := manifest.Map{}
	var err error
	if name == "a.json" {
		err = json.Unmarshal([]byte(text), &data)
	} else {
		err = yaml.Unmarshal([]byte(text), &data)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return data
}

// leaves returns each value that is not a map, by its path. A map with no keys counts as null.
func leaves(data manifest.Map, at fieldpath.Path) map[string]any {
	all := map[string]any{}
	for key, value := range data {
		if fields, isMap := value.(manifest.Map); isMap {
			maps.Copy(all, leaves(fields, at.Key(key)))
		} else if value != nil {
			all[at.Key(key).Quoted()] = value
		}
	}
	return all
}

var noteMark = regexp.MustCompile(`# note\d+:`)

func TestRandomEditsChangeOnlyTheirValue(t *testing.T) {
	texts := []string{"x", "1.10", "no", "a: b", "# no comment", "x, y]", "it's", `"`, "two\nlines", " ", "", "*star", "日本", "null", "\t\u0085", "{{ .X }}"}
	for seed := range uint64(400) {
		f, name, before := newRandomFile(seed)
		if len(f.scalars) == 0 {
			continue
		}
		old, text := pick(f.Rand, f.scalars...), pick(f.Rand, texts...)
		added := pick(f.Rand, f.maps...).Join(pick(f.Rand, fieldpath.Of("new"), fieldpath.Of("new", "y", "a: b")))
		// try returns the text after an edit that must take away one leaf and add another, if their paths are not nil.
		try := func(edit func(*Document) error, gone, made fieldpath.Path, value any) string {
			d, err := Open(name, []byte(before))
			if err == nil {
				err = edit(d)
			}
			if err != nil {
				t.Fatalf("seed %d, %s and %s: %v in\n%s", seed, gone, made, err, before)
			}
			want := leaves(dataOf(t, name, before), nil)
			if delete(want, gone.Quoted()); made != nil && value != nil {
				want[made.Quoted()] = value
			}
			bare := strings.ReplaceAll(d.text, f.newline, "")
			if !reflect.DeepEqual(leaves(dataOf(t, name, d.text), nil), want) || strings.Contains(before, "\n") && strings.ContainsAny(bare, "\r\n") {
				t.Fatalf("seed %d, %s and %s: from\n%s\nto\n%s", seed, gone, made, before, d.text)
			}
			return d.text
		}
		require := func(holds bool, what, after string) {
			if !holds {
				t.Fatalf("seed %d, %s: %s: from\n%s\nto\n%s", seed, old.at, what, before, after)
			}
		}
		notes := func(text string) []string { return slices.Sorted(slices.Values(noteMark.FindAllString(text, -1))) }

		after := try(func(d *Document) error { return d.Set(old.at, &node.Node{Value: text}) }, old.at, old.at, text)
		require(strings.HasPrefix(after, before[:old.from]) && strings.HasSuffix(after, before[old.to:]), "a byte outside the value changed", after)

		after = try(func(d *Document) error { return d.Set(added, &node.Node{Value: text}) }, nil, added, text)
		require(isSubsequence(before, after), "adding a key changed a byte", after)

		after = try(func(d *Document) error { return d.Unset(old.at) }, old.at, nil, nil)
		require(isSubsequence(after, before) && len(notes(after)) >= len(notes(before))-1, "removing a key changed another", after)

		for _, to := range []fieldpath.Path{old.at.Parent().Key("new"), old.at.Parent().Join(fieldpath.Of("new", "name")), added} {
			// A comment cannot follow its key into braces.
			if d, _ := Open(name, []byte(before)); d.Move(old.at, to) != nil && strings.Contains(before, "{") && strings.Contains(before, "# note") {
				continue
			}
			after = try(func(d *Document) error { return d.Move(old.at, to) }, old.at, to, old.at.Lookup(dataOf(t, name, before)))
			require(slices.Equal(notes(after), notes(before)), "a comment was lost", after)
		}
	}
}

func isSubsequence(short, long string) bool {
	for i := 0; i < len(long) && short != ""; i++ {
		short = strings.TrimPrefix(short, long[i:i+1])
	}
	return short == ""
}
