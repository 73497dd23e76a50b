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
	byTenant, err := compile.Images(ctx, l.fleet, l.tenants())
	users := map[compile.Image][]string{}
	for i, images := range byTenant {
		for _, image := range images {
			users[image] = append(users[image], l.Tenants[i].Name)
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
	return used, err
}

// ExternalObject is an object that a tenant's cluster must already have. Its JSON form is a public format.
type ExternalObject struct {
	Tenant  string `json:"tenant"`
	Cluster string `json:"cluster"`
	check.Need
}

// External returns what the listed tenants need and do not render.
func (l *Listing) External(ctx context.Context) ([]ExternalObject, error) {
	byTenant, err := compile.Needs(ctx, l.fleet, l.tenants())
	objects := []ExternalObject{}
	for i, needs := range byTenant {
		for _, need := range needs {
			objects = append(objects, ExternalObject{l.Tenants[i].Name, l.Tenants[i].Cluster, need})
		}
	}
	return objects, err
}
