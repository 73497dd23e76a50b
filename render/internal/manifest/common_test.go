package manifest

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// agreesWithLibrary reports whether ReadCommonYAML took the text.
func agreesWithLibrary(t *testing.T, text string) bool {
	t.Helper()
	got, ok := ReadCommonYAML(text)
	if !ok {
		return false
	}
	data, err := yaml.YAMLToJSONStrict([]byte(text))
	if err != nil {
		t.Fatalf("%q gives %#v, but the library says: %v", text, got, err)
	}
	if want, _ := FromJSON(data); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q gives %#v, want %#v", text, got, want)
	}
	return true
}

const commonDocument = `# a comment
kind: Pod # another
metadata:
    labels:
      a.b/c: "x: \"y\"\n"
      'it''s': 1.2.3

    empty:
spec:
  args:
  - --port=80
  -   0644
  - - yes
    - 1e3
  -
    name: a long text
      that is folded
    ports: [80, "443", {a: b, c: []}]
  script: |

    if true; then
      	echo # é

    fi
  rest:
    {}
  last: |-
   -1.5
`

func TestCommonYAMLTakesWhatChartsPrint(t *testing.T) {
	if !agreesWithLibrary(t, commonDocument) {
		t.Error("the document was left to the library")
	}
}

func TestCommonYAMLAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{
		"\n", "\n", "\n", "\n ", "\n  ", "\n  ", "\n   ", "\n    ", " ", " ", "a: ", "b: ", "c:", "- ", "- ", "-", ":", "#", " #", "|\n", "|-\n", "|+\n", ">\n", "\t", "\r",
		"x", "y", "1", "0", ".", "_", "~", "null", "0x1", "2001-01-02", "1:30", "99999999999999999999", ".inf", `"`, "'", `"q"`, "'q'", `\`, `\n`, "[", "]", "{", "}", ",", "[]",
		"&a ", "*a", "!!str ", "? ", "<<", "=", "---", "...", "%", "@", "é", "\u2028", "\xff",
	}
	taken := 0
	const tries = 30_000
	for i := range tries {
		text := "k: "
		if i%3 == 0 {
			lines := strings.SplitAfter(commonDocument, "\n")
			start := random.IntN(len(lines))
			text = strings.Join(lines[start:min(len(lines), start+8)], "")
		}
		for range 1 + random.IntN(3+3*(i%3)) {
			at := len(text)
			if i%3 == 0 {
				at = random.IntN(at + 1)
			}
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[at:]
		}
		if agreesWithLibrary(t, text+"\n"[:i%2]) {
			taken++
		}
	}
	if taken < tries/20 {
		t.Errorf("only %d of %d texts were compared", taken, tries)
	}
}
