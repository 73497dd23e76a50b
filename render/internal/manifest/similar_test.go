package manifest

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// Each § is a tenant's name.
const tenantDocument = `# made for §
apiVersion: v1
kind: Pod
metadata:
  name: §-db
  labels: &labels
    app.kubernetes.io/instance: §
    "§": '§'
    true: t§e
  annotations:
    <<: *labels
    url: https://§.example.com:80/§?a=§
spec:
  args: [§, --name=§, "\n§", {§: 0x§}]
  script: |
    echo § # §
  folded: one §
    two
  same: {a: [b]}
`

var awkwardNames = strings.Fields(`acme globex-2 true no y null 1e3 0x1f 0o7 017 1_0 1.5 a n x41 u0041 ru e3 1f inf nan str binary labels url
	2001-01-02 12 t 1-2 0b1 YQ== a/b 99999999999999999999 ` + strings.Repeat("k", 990) + " " + strings.Repeat("k", 1030))

func wantSameAsParse(t *testing.T, reader *Similar, text string) {
	t.Helper()
	got, gotFindings := reader.Parse([]byte(text), diag.Pos{})
	want, wantFindings := Parse([]byte(text), diag.Pos{})
	if !reflect.DeepEqual(got, want) || len(gotFindings) != len(wantFindings) {
		t.Fatalf("%q\n got %v, %v\nwant %v, %v", text, got, gotFindings, want, wantFindings)
	}
}

func TestSimilarParsesOnceForManyTenants(t *testing.T) {
	parses := 0
	shapes := NewShapes()
	shapes.parse = func(text []byte) (any, error) {
		parses++
		return decodeStrictly(text)
	}
	textOf := func(name string) string {
		return "kind: Pod\nmetadata: {name: " + name + "-db}\nsum: '" + name + "'\nspec: {a: [b]}\n"
	}
	reader, specs := shapes.Like(textOf("first")), map[uintptr]bool{}
	for _, name := range []string{"acme", "globex", "7-eleven", "a"} {
		value, ok := reader.read(textOf(name))
		if !ok || String(value, "metadata", "name") != name+"-db" || String(value, "sum") != name {
			t.Errorf("%s: %v, %t", name, value, ok)
		}
		specs[reflect.ValueOf(Fields(value, "spec")).Pointer()] = true
	}
	if parses != 1 || len(specs) != 1 {
		t.Errorf("%d parses, and %d copies of the spec", parses, len(specs))
	}
}

func TestSimilarAgreesWithParseOnAwkwardNames(t *testing.T) {
	for _, first := range append(awkwardNames[:6:6], "") {
		reader := NewShapes().Like(strings.ReplaceAll(tenantDocument, "§", first))
		for _, name := range awkwardNames {
			wantSameAsParse(t, reader, strings.ReplaceAll(tenantDocument, "§", name))
		}
	}
}

func TestSimilarAgreesWithParseOnRandomTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{
		"§", "§", "§", "§", "§", "§", "\n", "\n ", "\n  ", " ", " ", "\n§: ", "\n§: ", "a: ", ":", "- ", "-", "+", "=", "#", " #", "|\n  ", "|", ">\n  ", "\t", "\r",
		"1", "0", ".", "_", "~", "e", "T1:2:3Z", " 1:2:3", `"`, "'", `"§"`, `\`, `\x`, `"\§"`, "[", "]", "{", "}", ",", "(", "@", "%", "é", "\u2028",
		"&", "*", "&§ ", "*§", "!", "! ", "!§ ", "!!§ ", "!!binary ", "!<tag:yaml.org,2002:§> ", "? ", "<<: ", "---", "...",
	}
	const head, tries = "apiVersion: v1\nkind: Pod\n", 20_000
	reader, read := NewShapes().Like(head+"a: a\n"), 0
	for i := range tries {
		text := head + "k: "
		if i%10 == 0 {
			text = tenantDocument
		}
		for range 1 + random.IntN(6) {
			at := len(text)
			if i%10 == 0 {
				at = random.IntN(at + 1)
			}
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[at:]
		}
		text = strings.ReplaceAll(text, "§", awkwardNames[random.IntN(len(awkwardNames))])
		wantSameAsParse(t, reader, text)
		if _, words := reader.mask(text); len(words) > 1 {
			if _, ok := reader.read(text); ok {
				read++
			}
		}
	}
	if read < tries/20 {
		t.Errorf("only %d of %d texts were read with stand-ins", read, tries)
	}
}
