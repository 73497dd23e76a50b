package factor

import (
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// field is one path through the values of all tenants, which are known by their index.
type field struct {
	path         []string
	chartDefault any
	isInChart    bool // tells a default of null from none
	values       map[int]any
	cells        map[int]*form
	fields       []*field // by key
	// common is what App.Common has here, if hasCommon. inFolders is what the folders have.
	common    any
	hasCommon bool
	inFolders []any

	// shared says that the field is the same for all, and so is no setting.
	shared bool
	// direct says that every tenant has the field, and that #Config names it.
	direct bool
	// dictionary says that the keys below are the user's own, as annotations are.
	dictionary bool
	// open says that the chart passes the field on whole, whatever its keys.
	open bool

	// fallback is the default, if there is one.
	fallback *form
	// namedInGroup says that a group gives it a value with the tenant's name.
	namedInGroup bool
}

func overlay(app App, tenants []ChartRelease) *field {
	root := &field{chartDefault: app.Defaults, values: map[int]any{}, direct: true, common: app.Common}
	for _, folder := range app.Folders {
		root.inFolders = append(root.inFolders, folder.Values)
	}
	for i, t := range tenants {
		root.values[i] = t.Values
	}
	root.descend(tenants, true)
	return root
}

// descend adds the fields below. With complete, every tenant has this field or
// replaces a map above it, so a default here would reach no tenant by mistake.
func (f *field) descend(tenants []ChartRelease, complete bool) {
	below, holders := map[string]map[int]any{}, 0
	for tenant, value := range f.values {
		fields, isMap := value.(manifest.Map)
		if isMap {
			holders++
		}
		for key, inner := range fields {
			if below[key] == nil {
				below[key] = map[int]any{}
			}
			below[key][tenant] = inner
		}
	}
	keys := slices.Sorted(maps.Keys(below))
	if len(f.path) > 0 {
		f.dictionary = holders > 0 && isDictionary(f.key(), keys)
		f.cells = formsOf(f.values, tenants)
		if complete && holders == 0 {
			f.fallback = f.chooseDefault(len(tenants))
		}
		if f.direct && holders == len(tenants) { // #Config then yields the empty map
			clear(f.cells)
		}
	}
	for _, key := range keys {
		child := &field{path: append(slices.Clip(f.path), key), values: below[key]}
		child.chartDefault, child.isInChart = manifest.Fields(f.chartDefault)[key]
		child.direct = f.direct && !f.dictionary && len(child.values) == len(tenants)
		child.open = f.open || isEmptyMap(child.chartDefault)
		child.common, child.hasCommon = manifest.Fields(f.common)[key]
		for _, values := range f.inFolders {
			if value, has := manifest.Fields(values)[key]; has {
				child.inFolders = append(child.inFolders, value)
			}
		}
		childComplete := complete && len(child.values) == holders
		isUsual := 2*holders >= len(tenants) || child.hasCommon
		if child.shared = childComplete && isUsual && child.inFolders == nil && allEqual(child.values); !child.shared {
			child.descend(tenants, childComplete)
		}
		f.fields = append(f.fields, child)
	}
}

func (f *field) key() string { return f.path[len(f.path)-1] }

// samples lists the tenants' values in order.
func (f *field) samples() []any {
	var samples []any
	for _, tenant := range slices.Sorted(maps.Keys(f.values)) {
		samples = append(samples, f.values[tenant])
	}
	return samples
}

// all visits the fields below, parents first.
func (f *field) all() iter.Seq[*field] {
	return func(yield func(*field) bool) {
		for _, child := range f.fields {
			if !yield(child) {
				return
			}
			for inner := range child.all() {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// forms lists the field's forms, the most common first.
func (f *field) forms() []*form {
	distinct := map[*form]bool{}
	for _, cell := range f.cells {
		distinct[cell] = true
	}
	return slices.SortedFunc(maps.Keys(distinct), mostCommonFirst)
}

// chooseDefault picks a default. A value that under half of the tenants have is theirs, such
// as a storage class, and so is a folder's. A new tenant must not inherit it, unless the
// chart or the user's common file would give it that anyway. Nor must it inherit a password.
func (f *field) chooseDefault(tenants int) *form {
	forms := f.forms()
	isDefault := func(form *form) bool {
		n := len(form.tenants)
		return n >= 2 && 2*n >= tenants && f.inFolders == nil || f.isInChart && reflect.DeepEqual(form.value, f.chartDefault)
	}
	if f.hasCommon && manifest.Fields(f.common) == nil {
		forms = append(forms, &form{value: f.common, text: cueValue(f.common)})
		isDefault = func(form *form) bool { return reflect.DeepEqual(form.value, f.common) }
	}
	for _, form := range forms {
		if isDefault(form) && !secret.IsCredential(fieldpath.Of(f.path...), form.value) {
			return form
		}
	}
	return nil
}

// defaultInConfig reports whether #Config can hold the default. Otherwise it
// goes beneath the config, with the shared values. CUE would fill the fields of
// a default list's maps into a tenant's list that lacks them.
func (f *field) defaultInConfig() bool {
	return f.fallback != nil && f.direct && !f.namedInGroup && f.fallback.isBrief()
}

var dictionaryKey = regexp.MustCompile(`(?i:annotations|labels|nodeSelector|envVars)$|^(env|tags)$|[a-z]Env$`)

func isDictionary(key string, keys []string) bool {
	return dictionaryKey.MatchString(key) || slices.ContainsFunc(keys, func(inner string) bool { return strings.Contains(inner, "/") })
}

func isEmptyMap(value any) bool {
	fields, isMap := value.(manifest.Map)
	return isMap && len(fields) == 0
}

func allEqual(values map[int]any) bool {
	var seen []any
	for _, value := range values {
		if seen == nil {
			seen = []any{value}
		} else if !reflect.DeepEqual(seen[0], value) {
			return false
		}
	}
	return true
}

// put sets a value in a tree that it owns, making maps on the way.
func put(tree manifest.Map, path []string, value any) {
	for _, key := range path[:len(path)-1] {
		if tree[key] == nil {
			tree[key] = manifest.Map{}
		}
		tree = manifest.Fields(tree, key)
	}
	tree[path[len(path)-1]] = value
}
