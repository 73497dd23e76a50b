package rollout

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/compile"
)

// UsedImage is an image and the tenants that run it. Its JSON form is a public format.
type UsedImage struct {
	compile.Image
	Tenants []string `json:"tenants"`
}

// Images returns each image of the listed tenants once for each name under which it is pulled, sorted.
func (l *Listing) Images(ctx context.Context) ([]UsedImage, error) {
	users := map[compile.Image][]string{}
	for _, part := range l.byFleet() {
		byTenant, err := compile.Images(ctx, part.fleet, part.tenants())
		if err != nil {
			return nil, err
		}
		for i, images := range byTenant {
			for _, image := range images {
				users[image] = append(users[image], part.Tenants[i].QualifiedName())
			}
		}
	}
	used := []UsedImage{}
	for image, tenants := range users {
		slices.Sort(tenants)
		used = append(used, UsedImage{image, slices.Compact(tenants)})
	}
	slices.SortFunc(used, func(a, b UsedImage) int {
		return cmp.Or(cmp.Compare(a.Image.Image, b.Image.Image), cmp.Compare(a.Mirrored, b.Mirrored))
	})
	return used, nil
}

// ExternalObject is an object that a tenant's cluster must already have. Its JSON form is a public format.
type ExternalObject struct {
	// Fleet is set in a run over several fleets.
	Fleet   string `json:"fleet,omitempty"`
	Tenant  string `json:"tenant"`
	Cluster string `json:"cluster"`
	check.Need
}

// External returns what the listed tenants need and do not render. What a listed
// tenant of another fleet renders in the same place is left out.
func (l *Listing) External(ctx context.Context) ([]ExternalObject, error) {
	type place struct{ cluster, namespace, kind, name string }
	objects, renderedBy := []ExternalObject{}, map[place]string{}
	for _, part := range l.byFleet() {
		byTenant, err := compile.NeedsOf(ctx, part.fleet, part.tenants())
		if err != nil {
			return nil, err
		}
		for i, needs := range byTenant {
			t := part.Tenants[i]
			for _, need := range needs.Missing {
				objects = append(objects, ExternalObject{t.Fleet, t.Name, t.Cluster, need})
			}
			for _, id := range needs.Rendered {
				renderedBy[place{t.Cluster, id.Namespace, id.Kind, id.Name}] = t.Fleet
			}
		}
	}
	return slices.DeleteFunc(objects, func(o ExternalObject) bool {
		by, isRendered := renderedBy[place{o.Cluster, o.Namespace, o.Kind, o.Name}]
		return isRendered && by != o.Fleet
	}), nil
}
