package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/secret"
	"github.com/fleetgen/fleetgen/render/internal/transform"
)

// explain makes a tenant's findings ready for the user: each is at the line to
// change, merges with the same mistake in other tenants, and holds no secret.
func (w *worker) explain(r *rendering, known *secret.Values) diag.List {
	findings := slices.Clone(r.findings)
	for i, d := range findings {
		if general := generalise(strings.ReplaceAll(d.Subject, d.Name, transform.Unhashed(d.Name)), r.tenant); general != d.Subject {
			findings[i].GeneralSubject = general
		}
	}
	if r.plan != nil {
		w.blame(r, findings)
	}
	return known.Scrub(findings, w.fsysLines)
}

// generalise takes a tenant's own names out of a text, so that a template's
// mistake reads the same for "acme-db" as for "globex-db".
func generalise(text string, t *fleet.Tenant) string {
	names := []string{t.Name, t.Namespace, t.Cluster}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, name := range names {
		text = maskWord(text, name)
	}
	return text
}

// maskWord puts a star in each place of a word.
func maskWord(text, word string) string {
	at := indexWord(text, word)
	if at < 0 {
		return text
	}
	return text[:at] + "*" + maskWord(text[at+len(word):], word)
}

func hasWord(text, word string) bool { return indexWord(text, word) >= 0 }

// indexWord finds word where no letter or digit of the text runs into it.
func indexWord(text, word string) int {
	isAlnum := func(s string, i int) bool {
		return i >= 0 && i < len(s) && (s[i] >= '0' && s[i] <= '9' || s[i]|0x20 >= 'a' && s[i]|0x20 <= 'z')
	}
	for from := 0; word != ""; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		at += from
		if (!isAlnum(text, at-1) || !isAlnum(word, 0)) && (!isAlnum(text, at+len(word)) || !isAlnum(word, len(word)-1)) {
			return at
		}
		from = at + 1
	}
	return -1
}
