package compile

import (
	"path"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// requireOwnObjects refuses a tenant whose objects all go to _cluster/. Git keeps
// no empty folder, so its deployer would be sent to a path that does not exist.
func (r *rendering) requireOwnObjects() diag.List {
	if len(r.own) > 0 || r.onlyOnboards {
		return nil
	}
	d := diag.New(diag.Render, diag.Pos{File: r.tenant.File}, "the tenant's folder would be empty, because its deployer may apply none of its objects")
	elsewhere := func(o manifest.Object) bool { return o.Namespace() != "" && o.Namespace() != r.tenant.Namespace }
	if i := slices.IndexFunc(r.admin, elsewhere); i >= 0 {
		o := r.admin[i]
		return diag.List{d.WithNoteAt(o.OriginOf(nil), "%s is in namespace %s, not %s; it comes from", o.ID(), o.Namespace(), r.tenant.Namespace).
			WithHint("set \"namespace: %s\" in the tenant's file, or take the namespace out of the objects", o.Namespace())}
	}
	return diag.List{d.WithHint("set the tenant's rights or deniedKinds to what its deployer really may do")}
}

// checkFolderNames warns of output folders that Windows cannot create. The files'
// own names are always portable.
func (r *rendering) checkFolderNames(shared []sharedFile) diag.List {
	findings := fleet.CheckPortable(r.plan.Path, r.plan.PathPos)
	for i, file := range shared {
		if folder := path.Dir(file.Path); i == 0 || folder != path.Dir(shared[i-1].Path) {
			findings = append(findings, fleet.CheckPortable(folder, diag.Pos{File: r.tenant.File})...)
		}
	}
	return findings
}
