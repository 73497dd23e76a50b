package compile

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// target is the field that a finding is about, in a form that another rendering
// of the tenant has too, even if its objects have other names.
type target struct {
	kind   string
	origin diag.Pos // of the object, or of the chart
	nth    int      // among the objects of that kind and origin
	field  fieldpath.Path
}

func (r *rendering) targetOf(d diag.Diagnostic) target {
	t, found := r.index().byName[[2]string{d.Kind, d.Name}]
	if !found {
		t = target{kind: d.Kind, origin: d.Pos}
	}
	t.field = d.Field
	return t
}

func (t target) objectIn(r *rendering) (manifest.Object, bool) {
	if alike := r.index().byOrigin[kindAndOrigin{t.kind, t.origin}]; t.nth < len(alike) {
		return alike[t.nth], true
	}
	return manifest.Object{}, false
}

func (t target) existsIn(r *rendering) bool {
	_, found := t.objectIn(r)
	return r.plan != nil && (t.kind == "" || r.complete && found)
}

// nameIn gives fallback for a target that is a chart's value.
func (t target) nameIn(r *rendering, fallback string) string {
	if o, found := t.objectIn(r); found {
		return o.Name()
	}
	return fallback
}

func (t target) valueIn(r *rendering) any {
	if o, found := t.objectIn(r); found {
		return t.field.Lookup(o.Data)
	}
	for _, chart := range r.plan.Charts {
		for _, values := range slices.Backward(chart.Values) {
			if value := t.field.Lookup(manifest.Map{"values": values}); value != nil && chart.Pos == t.origin {
				return value
			}
		}
	}
	return nil
}
