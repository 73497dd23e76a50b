package compile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// mostSuspects keeps one finding from taking all of a tenant's experiments.
const mostSuspects = 6

// suspects lists the written values that show in a rejected field, likeliest first.
func suspects(written writtenIndex, d diag.Diagnostic, value any) []*fleet.Written {
	text, scalar := textOf(value), isScalar(value)
	// The object's name is in many a subject, and says nothing of the field.
	quoted := maskWord(d.Subject, d.Name) + " " + d.Value
	isNamed := func(w *fleet.Written) bool {
		return hasWord(quoted, w.Text) || w.IsKey && d.Field.Last().Key == w.Text
	}
	isSuspect := func(w *fleet.Written) bool {
		switch {
		case w.IsKey && d.Field.Last().Key == w.Text:
			return true
		case w.IsKey:
			return d.Value == strconv.Quote(w.Text) && hasWord(text, w.Text)
		case scalar:
			return w.Text == text || hasWord(text, strings.TrimSpace(w.Text)) || isNumberIn(text, w.Text)
		}
		// A rule over a whole map, such as a CRD's, need not name the value that breaks it.
		return isComparedWith(d, value, w) || hasWord(text, w.Text) && (isNamed(w) || d.Severity == diag.Error)
	}
	found := slices.DeleteFunc(written.mayShowIn(text, d.Field.Last().Key, d.Subject), func(w *fleet.Written) bool { return !isSuspect(w) })
	if len(found) == 0 {
		return nil
	}
	rank := func(w *fleet.Written) int {
		rank := 0
		if !scalar && !isNamed(w) {
			rank += 2
		}
		if w.IsKey != (d.Reason == diag.UnknownField) {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(found, func(a, b *fleet.Written) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(b.Text), len(a.Text)))
	})
	return found[:min(len(found), mostSuspects)]
}

func textOf(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return strings.TrimSpace(string(manifest.YAML(value)))
}

func isScalar(value any) bool { return manifest.Fields(value) == nil && manifest.Items(value) == nil }

// isComparedWith reports whether the server may have compared a map with a
// value outside it, as it compares requests with a limit.
func isComparedWith(d diag.Diagnostic, value any, w *fleet.Written) bool {
	return d.Reason == diag.InvalidValue && !isScalar(value) && !w.IsKey && strings.HasSuffix(d.Subject, " "+w.Text)
}

// isNumberIn matches the 512 of "512Mi".
func isNumberIn(text, number string) bool {
	unit, found := strings.CutPrefix(text, number)
	return found && number != "" && strings.Trim(number, "-.0123456789") == "" && !strings.ContainsAny(unit, "0123456789")
}
