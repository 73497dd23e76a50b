package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/plan"
)

// Spread is one setting across tenants. Its JSON form is a public format.
type Spread struct {
	Path   string         `json:"path"`
	Values []*SharedValue `json:"values"` // commonest first
}

// SharedValue is a value and who has it. Hidden values count as one, so as not
// to tell who shares a password.
type SharedValue struct {
	plan.Shown
	Tenants []string        `json:"tenants"`
	Sources []*SharedSource `json:"sources"`
}

// SharedSource is a place that gives some tenants their value.
type SharedSource struct {
	plan.Source
	Tenants []string `json:"tenants"`
}

// Spreads regroups explanations by setting.
func Spreads(explanations []*plan.Explanation) []Spread {
	paths, byPath := []string{}, map[string]map[string]plan.Setting{}
	for _, explanation := range explanations {
		for _, setting := range explanation.Settings {
			if byPath[setting.Path] == nil {
				paths, byPath[setting.Path] = append(paths, setting.Path), map[string]plan.Setting{}
			}
			byPath[setting.Path][explanation.Tenant] = setting
		}
	}
	slices.SortFunc(paths, plan.ComparePaths)
	spreads := []Spread{}
	for i, path := range paths {
		concerned := explanations
		// Where some have keys below, only those with something else there are left to tell of.
		if i+1 < len(paths) && plan.IsBelow(paths[i+1], path) {
			concerned = slices.DeleteFunc(slices.Clone(explanations), func(e *plan.Explanation) bool {
				shown := byPath[path][e.Tenant].Shown
				return !shown.HasValue() || shownValue(shown, true) == "{}"
			})
		}
		if len(concerned) > 0 {
			spreads = append(spreads, spreadOf(path, concerned, byPath[path]))
		}
	}
	return spreads
}

func spreadOf(path string, explanations []*plan.Explanation, settings map[string]plan.Setting) Spread {
	type valueSource struct {
		value  *SharedValue
		source plan.Source
	}
	spread := Spread{Path: path}
	values, sources := map[string]*SharedValue{}, map[valueSource]*SharedSource{}
	for _, explanation := range explanations {
		setting := settings[explanation.Tenant]
		text := shownValue(setting.Shown, true)
		if values[text] == nil {
			values[text] = &SharedValue{Shown: setting.Shown, Sources: []*SharedSource{}}
			spread.Values = append(spread.Values, values[text])
		}
		value := values[text]
		value.Tenants = append(value.Tenants, explanation.Tenant)
		if i := slices.IndexFunc(setting.Sources, func(s plan.Source) bool { return s.Effect != plan.Skipped }); i >= 0 {
			key := valueSource{value, setting.Sources[i]}
			key.source.Shown = plan.Shown{}
			if sources[key] == nil {
				sources[key] = &SharedSource{Source: key.source}
				value.Sources = append(value.Sources, sources[key])
			}
			sources[key].Tenants = append(sources[key].Tenants, explanation.Tenant)
		}
	}
	slices.SortStableFunc(spread.Values, func(a, b *SharedValue) int { return cmp.Compare(len(b.Tenants), len(a.Tenants)) })
	for _, value := range spread.Values {
		slices.SortStableFunc(value.Sources, func(a, b *SharedSource) int { return cmp.Compare(len(b.Tenants), len(a.Tenants)) })
	}
	return spread
}

// SpreadText writes each setting's values. Unless whole, long values and lists
// of tenants are cut short.
func (p Printer) SpreadText(w io.Writer, spreads []Spread, whole bool) error {
	var rows []explainRow
	for i, spread := range spreads {
		if i > 0 {
			rows = append(rows, explainRow{})
		}
		rows = append(rows, explainRow{text: spread.Path + ":", style: styleMessage})
		for _, value := range spread.Values {
			rows = append(rows, explainRow{text: "  " + shownValue(value.Shown, whole) + "  (" + diag.Plural(len(value.Tenants), "tenant") + ")"})
			rows = append(rows, p.sourceRows(value, whole)...)
		}
	}
	return p.writeRows(w, rows)
}

// sourceRows folds the places that each serve one tenant, where there are many.
func (p Printer) sourceRows(value *SharedValue, whole bool) (rows []explainRow) {
	const mostPlaces = 10
	var folded []string
	sourced := map[string]bool{}
	for _, source := range value.Sources {
		for _, name := range source.Tenants {
			sourced[name] = true
		}
		if len(value.Sources) > mostPlaces && len(source.Tenants) == 1 {
			folded = append(folded, source.Tenants...)
		} else {
			rows = append(rows, tenantRows(source.Tenants, p.sourcePlace(source.Source), whole)...)
		}
	}
	rest := slices.DeleteFunc(slices.Clone(value.Tenants), func(name string) bool { return sourced[name] })
	return slices.Concat(rows, tenantRows(folded, "(each from a line of its own)", whole), tenantRows(rest, "", whole))
}

func tenantRows(names []string, source string, whole bool) []explainRow {
	const indent = "    "
	if len(names) == 0 {
		return nil
	}
	if !whole {
		return []explainRow{{text: indent + diag.Some(names, tenantsNamed), source: source}}
	}
	rows := []explainRow{{text: indent + names[0], source: source}}
	for _, name := range names[1:] {
		if last := &rows[len(rows)-1]; len(last.text)+1+len(name) <= widestSetting {
			last.text += " " + name
		} else {
			rows = append(rows, explainRow{text: indent + name})
		}
	}
	return rows
}
