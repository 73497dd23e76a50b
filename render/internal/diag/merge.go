package diag

import (
	"cmp"
	"slices"
	"strings"
)

// mistake is what findings that merge have in common.
type mistake struct {
	fleetDir string
	severity Severity
	code     Code
	reason   Reason
	subject  string
	place
}

type place struct {
	pos         Pos
	kind, field string
}

func (d Diagnostic) place() place { return place{d.Pos, d.Kind, d.Field.String()} }

func (d Diagnostic) mistake(subject string) mistake {
	m := mistake{fleetDir: d.FleetDir, severity: d.Severity, code: d.Code, reason: d.Reason, subject: subject}
	if !d.AnyPlace {
		m.place = d.place()
	}
	return m
}

// Merge returns one diagnostic per mistake, with all of its tenants, sorted
// with errors first and then by position. Where tenants have different names
// or values, the finding of the first tenant by name stands for all.
func (l List) Merge() List {
	ordered := slices.Clone(l)
	slices.SortFunc(ordered, func(a, b Diagnostic) int {
		if order := cmp.Compare(a.firstTenant(), b.firstTenant()); order != 0 {
			return order
		}
		return compare(a, b)
	})
	var groups []List
	seen := map[mistake]int{}
	for _, d := range ordered {
		// The exact subject joins the tenant "web" to the others when all have an object called web.
		exact, general := d.mistake(d.Subject), d.mistake(cmp.Or(d.GeneralSubject, d.Subject))
		i, ok := seen[general]
		if !ok {
			i, ok = seen[exact]
		}
		if !ok {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i], seen[exact], seen[general] = append(groups[i], d), i, i
	}
	var merged List
	for _, group := range groups {
		merged = append(merged, group.join())
	}
	slices.SortFunc(merged, compare)
	return merged
}

// join makes one finding of several that are the same mistake.
func (l List) join() Diagnostic {
	joined := l[0]
	joined.Tenants = nil
	for _, d := range l {
		joined.Tenants = append(joined.Tenants, d.Tenants...)
		joined.HideLine = joined.HideLine || d.HideLine
	}
	slices.Sort(joined.Tenants)
	joined.Tenants = slices.Compact(joined.Tenants)
	if !joined.AnyPlace {
		return joined
	}

	const mostNamed = 5
	others := l.otherPlaces()
	for _, d := range others[:min(len(others), mostNamed)] {
		where := strings.TrimSpace(d.Kind + " " + d.Name + " " + d.Field.String())
		switch {
		case where == "" || d.Kind == "" && d.Name == d.Field.String():
			joined = joined.WithNoteAt(d.Pos, "also at")
		case d.Pos == joined.Pos:
			joined = joined.WithNote("also in %s", where)
		default:
			joined = joined.WithNoteAt(d.Pos, "also in %s, at", where)
		}
	}
	if len(others) > mostNamed {
		joined = joined.WithNote("also in %s", Plural(len(others)-mostNamed, "more place"))
	}
	return joined
}

// otherPlaces returns a finding for each place but the first one's. Names tell
// places apart only in the first tenant, since the others may have their own.
func (l List) otherPlaces() (others List) {
	names := map[place][]string{}
	for i, d := range l {
		known := names[d.place()]
		if known == nil || d.firstTenant() == l[0].firstTenant() && !slices.Contains(known, d.Name) {
			names[d.place()] = append(known, d.Name)
			if i > 0 {
				others = append(others, d)
			}
		}
	}
	return others
}

func (d Diagnostic) firstTenant() string {
	if len(d.Tenants) == 0 {
		return ""
	}
	return d.Tenants[0]
}

func compare(a, b Diagnostic) int {
	if order := cmp.Or(
		cmp.Compare(a.Severity, b.Severity), // "error" sorts before "warning"
		cmp.Compare(a.FleetDir, b.FleetDir),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Code, b.Code),
		cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Name, b.Name),
		a.Field.Compare(b.Field),
	); order != 0 {
		return order
	}
	// The rest only makes the order the same in every run.
	return cmp.Or(
		cmp.Compare(a.Message, b.Message),
		cmp.Compare(a.firstTenant(), b.firstTenant()),
		cmp.Compare(a.Subject, b.Subject),
		cmp.Compare(a.GeneralSubject, b.GeneralSubject),
		cmp.Compare(a.Hint, b.Hint),
		slices.CompareFunc(a.Notes, b.Notes, func(m, n Note) int { return cmp.Compare(m.String(), n.String()) }),
	)
}
