package rollout

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var (
	forward = []field{{"release", "1.10"}, {"previous", "1.0.0"}, {"since", "2026-05-04T09:00:00Z"}}
	back    = []field{{"release", "0.9.0"}}
)

var edits = []struct {
	name       string
	fields     []field
	from, want string // no want for a refusal
}{
	{
		"block", forward,
		"# née\nwaves:\n- name: b   # é\n  release: '1.0.0'  # two\n\n# three\n- {name: c, release: 1.0.0}\n",
		"# née\nwaves:\n- name: b   # é\n  release: '1.10'  # two\n  previous: 1.0.0\n  since: \"2026-05-04T09:00:00Z\"\n\n# three\n- {name: c, release: 1.0.0}\n",
	},
	{
		"no line break at the end", forward,
		"---\nwaves:\n  -\n      release:\n        1.0.0\n      name: b",
		"---\nwaves:\n  -\n      release:\n        \"1.10\"\n      name: b\n      previous: 1.0.0\n      since: \"2026-05-04T09:00:00Z\"",
	},
	{
		"JSON", forward,
		`{"waves": [{"name": "a", "release": "é"}, {"name": "b", "release": "1.0.0", "since": null,}]}`,
		`{"waves": [{"name": "a", "release": "é"}, {"name": "b", "release": "1.10", "since": "2026-05-04T09:00:00Z", "previous": 1.0.0,}]}`,
	},
	{
		"empty values", forward,
		"waves:\n- name: b\n  previous: # none yet\n  since:\n  release: 1.0.0\n",
		"waves:\n- name: b\n  previous: 1.0.0 # none yet\n  since: \"2026-05-04T09:00:00Z\"\n  release: \"1.10\"\n",
	},
	{
		"an alias", back,
		"waves:\n- {name: a, release: &all 1.0.0}\n- {name: b, release: *all}\n",
		"waves:\n- {name: a, release: &all 1.0.0}\n- {name: b, release: 0.9.0}\n",
	},
	{
		"an inherited release", back,
		"waves:\n- &a {name: a, release: 1.0.0}\n- name: b\n  <<: *a\n",
		"waves:\n- &a {name: a, release: 1.0.0}\n- name: b\n  <<: *a\n  release: 0.9.0\n",
	},
	{"an anchor in use", back, "waves:\n- {name: b, release: &all 1.0.0}\n- {name: c, release: *all}\n", ""},
	{"a wave that another inherits from", forward, "waves:\n- &b {name: b, release: 1.0.0}\n- {<<: *b, name: c}\n", ""},
	{"a folded value", back, "waves:\n- name: b\n  release: >-\n    1.0.0\n", "waves:\n- name: b\n  release: 0.9.0\n"},
}

func TestEditWaveChangesNoOtherByte(t *testing.T) {
	encodings := []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)}
	for _, c := range edits {
		for _, saved := range encodings {
			for _, lineBreak := range []string{"\n", "\r\n"} {
				save := func(text string) string {
					data, _ := saved.NewEncoder().String(strings.ReplaceAll(text, "\n", lineBreak))
					return data
				}
				got, ok := editWave([]byte(save(c.from)), "b", c.fields...)
				if ok != (c.want != "") || ok && string(got) != save(c.want) {
					t.Errorf("%s, as %v with %q: got %v and\n%s", c.name, saved, lineBreak, ok, got)
				}
			}
		}
	}
}

func FuzzEditWave(f *testing.F) {
	for _, c := range edits {
		f.Add(c.from)
	}
	f.Fuzz(func(t *testing.T, text string) {
		once, ok := editWave([]byte(text), "b", forward...)
		if !ok {
			return
		}
		if twice, ok := editWave(once, "b", forward...); ok && len(twice) > len(once)+len(`""`) {
			t.Errorf("a repeated edit added to\n%s\nand gave\n%s", once, twice)
		}
	})
}
