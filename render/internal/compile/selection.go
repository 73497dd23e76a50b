package compile

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
)

// Selection narrows a run to some tenants. The zero value takes all.
type Selection struct {
	Tenants []string    // globs, of which any must match
	Where   []Condition // of which all must hold
}

// IsPartial reports whether the selection may leave tenants out.
func (s Selection) IsPartial() bool { return len(s.Tenants)+len(s.Where) > 0 }

// Of returns the selected tenants by name. It is an error to select none. The error
// is a diag.List unless ctx ended.
func (s Selection) Of(ctx context.Context, f *fleet.Fleet) ([]*fleet.Tenant, error) {
	if len(f.Tenants) == 0 {
		return nil, append(slices.Clone(f.Findings), diag.New(diag.Input, diag.Pos{File: "tenants"}, "the fleet has no tenants").
			WithHint("add a file for each, such as tenants/acme.yaml; it may be empty")).Merge()
	}
	var findings diag.List
	for _, glob := range s.Tenants {
		if !slices.ContainsFunc(f.Tenants, func(t *fleet.Tenant) bool { return named(t, glob) }) {
			names := valuesOf(f.Tenants, func(t *fleet.Tenant) []string { return []string{t.Name} })
			findings = append(findings, diag.New(diag.Input, diag.Pos{}, "--tenant %q matches no tenant", glob).WithHint("%s", diag.Suggest(glob, names, "tenants")))
		}
	}
	var onFields, onSettings []Condition
	for _, c := range s.Where {
		if IsSettingPath(c.Key) && !isTag(f, c.Key) {
			onSettings = append(onSettings, c)
		} else {
			onFields, findings = append(onFields, c), append(findings, c.checkField(f)...)
		}
	}
	if findings != nil {
		return nil, findings.Merge()
	}

	// Settings take an evaluation, so only the tenants that are left get one.
	tenants := slices.DeleteFunc(slices.Clone(f.Tenants), func(t *fleet.Tenant) bool { return !s.isNamed(t) || t.Retired && onSettings != nil })
	fields := fieldReaders(f, onFields)
	tenants, findings = Filter(tenants, onFields, tenantName, func(t *fleet.Tenant, i int) any { return fields[i](t) })
	if onSettings != nil && len(tenants) > 0 && findings == nil {
		var paths []string
		for _, c := range onSettings {
			paths = append(paths, c.Key)
		}
		settings, err := readSettings(ctx, f, tenants, paths, false)
		if err != nil {
			return nil, err
		} else if len(settings.Unknown) > 0 {
			return nil, diag.List(slices.Collect(maps.Values(settings.Unknown))).Merge()
		}
		tenants, findings = Filter(tenants, onSettings, tenantName, func(t *fleet.Tenant, i int) any { return settings.Values[t.Name][paths[i]] })
	}
	switch {
	case findings != nil:
		return nil, findings.Merge()
	case len(tenants) > 0:
		return tenants, nil
	case len(s.Tenants) == 0 && len(s.Where) == 1:
		return nil, diag.List{s.Where[0].unmatched()}
	}
	return nil, diag.List{diag.New(diag.Input, diag.Pos{}, "no tenant matches the whole selection").WithHint("every --select must hold, and one --tenant")}
}

// TakesDeleted reports whether the selection covers a tenant of which only an output's record is left.
func (s Selection) TakesDeleted(f *fleet.Fleet, record fleet.Tenant) bool {
	record.Deployer = cmp.Or(record.Deployer, fleet.ByKubectl)
	fields := fieldReaders(f, s.Where)
	taken, _ := Filter([]*fleet.Tenant{&record}, s.Where, tenantName, func(t *fleet.Tenant, i int) any { return fields[i](t) })
	isUnknown := func(c Condition) bool { return !slices.Contains(recordedKeys, c.Key) }
	return s.isNamed(&record) && len(taken) == 1 && !slices.ContainsFunc(s.Where, isUnknown)
}

var recordedKeys = []string{"wave", "cluster", "namespace", "release", "deployer"}

func named(t *fleet.Tenant, glob string) bool { return glob != "" && diag.Glob(glob, t.Name) }

func (s Selection) isNamed(t *fleet.Tenant) bool {
	return len(s.Tenants) == 0 || slices.ContainsFunc(s.Tenants, func(glob string) bool { return named(t, glob) })
}

func tenantName(t *fleet.Tenant) string { return t.Name }

// Filter keeps the tenants for which all conditions hold. A value that cannot be
// compared is an error, unless another condition leaves its tenant out.
func Filter[T any](tenants []T, conditions []Condition, nameOf func(T) string, valueOf func(tenant T, condition int) any) (kept []T, findings diag.List) {
	for i, c := range conditions {
		if meant, found := c.otherLetterCase(len(tenants), func(t int) any { return valueOf(tenants[t], i) }); found {
			return nil, diag.List{diag.New(diag.Input, diag.Pos{}, "--select %q leaves out no tenant, because letter case counts", c).WithHint("did you mean %q?", meant)}
		}
	}
	for _, t := range tenants {
		var undecided diag.List
		isOut := false
		for i, c := range conditions {
			holds, ok := c.Holds(valueOf(t, i))
			if isOut = isOut || ok && !holds; !ok {
				d := diag.New(diag.Input, diag.Pos{}, "--select %q cannot be decided, as %s is not a value of that kind", c, c.Key).
					WithHint("\"fleetgen list --columns name,%s\" shows the values; leave some out with a further --select '%s!=VALUE'", c.Key, c.Key)
				d.Tenants = []string{nameOf(t)}
				undecided = append(undecided, d)
			}
		}
		if !isOut {
			kept, findings = append(kept, t), append(findings, undecided...)
		}
	}
	return kept, findings
}

// fieldKeys are the keys that need no evaluation, besides tags.
var fieldKeys = []string{"wave", "cluster", "group", "namespace", "release", "kubeVersion", "deployer"}

// FieldKeys lists the keys that Field takes, besides tags.
func FieldKeys() []string { return slices.Clone(fieldKeys) }

func isTag(f *fleet.Fleet, key string) bool {
	return slices.ContainsFunc(f.Tenants, func(t *fleet.Tenant) bool { _, tagged := t.Tags[key]; return tagged })
}

// Field returns the values of a tenant's field or tag. A field wins, and "tags.NAME" is always a tag.
func Field(t *fleet.Tenant, key string) []string {
	switch {
	case key == "wave" && t.Wave != "":
		return []string{t.Wave}
	case key == "cluster":
		return []string{t.Cluster}
	case key == "group":
		return t.Groups
	case key == "namespace":
		return []string{t.Namespace}
	case key == "release":
		return []string{t.Release}
	case key == "kubeVersion":
		return []string{t.WrittenKubeVersion()}
	case key == "deployer":
		return t.Deployers()
	}
	for _, tag := range []string{key, strings.TrimPrefix(key, "tags.")} {
		if value, tagged := t.Tags[tag]; tagged {
			return []string{value}
		}
	}
	return nil
}

// field is the key to read. The first release of fleetgen had only three keys, and
// took any other for a tag. Such a selection must keep its meaning.
func (c Condition) field(f *fleet.Fleet) string {
	if !slices.Contains(fieldKeys[:3], c.Key) && isTag(f, c.Key) {
		return "tags." + c.Key
	}
	return c.Key
}

func fieldReaders(f *fleet.Fleet, conditions []Condition) (readers []func(*fleet.Tenant) any) {
	for _, c := range conditions {
		key := c.field(f)
		readers = append(readers, func(t *fleet.Tenant) any {
			if key == "release" && c.isOrdering() && t.Version() != nil {
				return t.Version().String() // an image-only release may have any name
			}
			var values []any
			for _, value := range Field(t, key) {
				values = append(values, value)
			}
			return values
		})
	}
	return readers
}

// checkField reports a key that no tenant has, and a value for = that none has.
func (c Condition) checkField(f *fleet.Fleet) diag.List {
	key := c.field(f)
	values := valuesOf(f.Tenants, func(t *fleet.Tenant) []string { return Field(t, key) })
	switch {
	case len(values) == 0:
		keys := valuesOf(f.Tenants, func(t *fleet.Tenant) []string {
			return slices.DeleteFunc(slices.AppendSeq(slices.Clone(fieldKeys), maps.Keys(t.Tags)), func(key string) bool { return key == c.Key })
		})
		d := c.unmatched()
		if c.Operator == "!=" {
			d = diag.New(diag.Input, diag.Pos{}, "--select %q has an unknown key", c)
		}
		return diag.List{d.WithNote("a setting's key is config.PATH or values.CHART.PATH").WithHint("no tenant has a %s; %s", c.Key, diag.Suggest(c.Key, keys, "keys"))}
	case c.Operator == "=" && !slices.ContainsFunc(values, func(value string) bool { return c.equals(value) }):
		return diag.List{c.unmatched().WithHint("%s", diag.Suggest(c.Value, values, "values of "+c.Key))}
	}
	return nil
}

func (c Condition) unmatched() diag.Diagnostic {
	return diag.New(diag.Input, diag.Pos{}, "--select %q matches no tenant", c).WithHint("\"fleetgen list --columns name,%s\" shows the values", c.Key)
}

func valuesOf(tenants []*fleet.Tenant, values func(*fleet.Tenant) []string) []string {
	var all []string
	for _, t := range tenants {
		all = append(all, values(t)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
